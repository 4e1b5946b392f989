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
sys.path += [str(TESTS), str(TESTS / "e2e")]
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


@pytest.fixture(scope="session")
def job(build, tmp_path_factory):  # noqa: F811
    """One recording of job.py, with allocations and native frames."""
    with Runner(build, tmp_path_factory.mktemp("job")) as runner:
        runner.profiled("--prof-memory", "--prof-native", TESTS / "exports" / "job.py").succeeded()
        runner.final_report()
        yield Recording(runner)
