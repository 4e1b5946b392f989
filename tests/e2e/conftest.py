"""Options and fixtures of the end-to-end tests.

    PYTHON -m pytest tests/e2e --bin=BUILD/bin [-n 5] [--repeat=N]

PYTHON must be the interpreter that the build was configured with: it is the stock python to which
profpython is compared.
"""

import os
import resource
import signal
from pathlib import Path

import pytest

pytest.register_assert_rewrite("harness", "stacks", "work")

from harness import STOCK, Build, Runner  # noqa: E402
from work import Work  # noqa: E402


def pytest_addoption(parser):
    parser.addoption("--bin", type=Path, help="the folder that holds profpython")
    parser.addoption("--memory", action="store_true", help="record with PROFPYTHON_MEMORY=1")
    parser.addoption("--repeat", type=int, default=1, help="run each test this many times")


def pytest_configure(config):
    for marker in (
        "short: a cross-section of the end-to-end tests, for what depends on the Python version",
        "ci: an accuracy test with a chance of a false alarm under 1 in 10,000 on a shared host",
    ):
        config.addinivalue_line("markers", marker)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # Background jobs and nohup ignore these. Children would inherit that, but not a handler.
    for name in ("SIGHUP", "SIGINT", "SIGQUIT", "SIGTSTP", "SIGTTIN", "SIGTTOU"):
        if signal.getsignal(signal.Signals[name]) == signal.SIG_IGN:
            signal.signal(signal.Signals[name], lambda number, frame: None)


def pytest_generate_tests(metafunc):
    count = metafunc.config.getoption("repeat")
    if count > 1:
        metafunc.fixturenames.append("repetition")
        metafunc.parametrize("repetition", range(count))


@pytest.fixture(scope="session")
def build(pytestconfig):
    """The commands under test."""
    folder = pytestconfig.getoption("bin")
    if folder is None or not (folder / "profpython").exists():
        pytest.exit("--bin must name the folder that holds profpython", returncode=4)
    return Build(folder.absolute())


@pytest.fixture
def runner(build, tmp_path, pytestconfig):
    """Runs commands in an empty folder of this test's own."""
    with Runner(build, tmp_path) as runner:
        if pytestconfig.getoption("memory"):
            runner.environment["PROFPYTHON_MEMORY"] = "1"
        yield runner


@pytest.fixture
def work(runner):
    """Sets how long programs work, and checks that their profile has that work."""
    return Work(runner)


@pytest.fixture(scope="module")
def module_runner(build, tmp_path_factory):
    """A runner for fixtures that record one profile for many tests."""
    with Runner(build, tmp_path_factory.mktemp("module")) as runner:
        yield runner


@pytest.fixture
def stock_python_on_path(runner):
    """For tests in which a run adopts `python3`."""
    if runner.build.is_sanitized:
        pytest.skip("ASan's library must be loaded first, which a stock program does not do")
    runner.environment["PATH"] = f"{Path(STOCK).parent}{os.pathsep}{os.environ['PATH']}"
