"""Each export, opened in a reader that others wrote, and compared with the JSON report.

    PYTHON -m pytest tests/exports --bin=BUILD/bin --node-modules=FOLDER

PYTHON must be the interpreter that the build was configured with, with the packages of
tests/requirements.txt and tests/exports/requirements.txt. FOLDER holds those of package.json.
Chromium, Go and Node.js must be on the path.
"""

import sys
from pathlib import Path

import pytest

TESTS = Path(__file__).parent.parent
sys.path += [str(TESTS), str(TESTS / "e2e"), str(TESTS / "browser")]
pytest.register_assert_rewrite("recording")

from e2e import conftest as end_to_end  # noqa: E402
from e2e.conftest import build, pytest_configure  # noqa: E402, F401
from harness import Runner  # noqa: E402
from recording import Recording  # noqa: E402


def pytest_addoption(parser):
    end_to_end.pytest_addoption(parser)
    parser.addoption("--node-modules", type=Path, help="where package.json was installed")


@pytest.fixture(scope="session")
def node_modules(pytestconfig):
    folder = pytestconfig.getoption("node_modules")
    if folder is None or not (folder / "speedscope").exists():
        pytest.exit("--node-modules must name the folder that holds speedscope", returncode=4)
    return folder.absolute()


def has_seen_every_wait(report):
    """Samples of work are certain. These figures need the sampler or the aggregator to poll."""
    processes = report["processes"]
    return (
        report.seconds("nap", "total_await_s") > 0
        and report.seconds("hold", "total_wall_s") > 0
        and any(not row["profiled"] and row["cpu_s"] > 0 for row in processes)
        and sum("peak_resident_bytes" in row for row in processes) >= 3
    )


@pytest.fixture(scope="session")
def job(build, tmp_path_factory):  # noqa: F811
    """One recording of job.py, with allocations and native frames."""
    with Runner(build, tmp_path_factory.mktemp("job")) as runner:
        arguments = ("--prof-memory", "--prof-native", TESTS / "exports" / "job.py")
        runner.record_until(has_seen_every_wait, "the job's waits", *arguments)
        runner.final_report()
        yield Recording(runner)
