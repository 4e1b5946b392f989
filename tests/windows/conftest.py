"""Options and fixtures of the tests under Wine, which ./dev test windows sets up and runs."""

import sys
from pathlib import Path

import pytest

sys.path += [str(Path(__file__).parents[1] / folder) for folder in ("", "e2e", "install", "saved")]
pytest.register_assert_rewrite("harness", "linked_code", "test_command_line", "test_options")

from e2e.conftest import pytest_configure  # noqa: E402, F401
from harness import Build  # noqa: E402
from wine import WindowsBuild, WineRunner, windows_path  # noqa: E402
from work_fixtures import work_class  # noqa: E402, F401


def pytest_addoption(parser):
    parser.addoption("--bin", type=Path, help="the folder that holds profpython.exe")
    parser.addoption("--python", type=Path, help="the python.exe that it was built for")
    parser.addoption("--other-python", type=Path, help="a python.exe, at best of another version")
    parser.addoption("--wheel", type=Path, help="the win_amd64 wheel")
    parser.addoption("--wheel-build", type=Path, help="the folder in which that was built")
    parser.addoption("--linux-bin", type=Path, help="the folder that holds Linux's profpython")
    parser.addoption("--pool-runs", type=int, default=5, help="the number of Pool runs in a row")


@pytest.fixture(scope="session")
def given_path(pytestconfig):
    def find(option):
        path = pytestconfig.getoption(option)
        if path is None or not path.exists():
            pytest.exit(f"{option} is missing; ./dev test windows gives it", returncode=4)
        return path.absolute()

    return find


@pytest.fixture(scope="session")
def build(given_path):
    return WindowsBuild(given_path("--bin"), given_path("--python"))


@pytest.fixture(scope="session")
def linux_build(given_path):
    return Build(given_path("--linux-bin"))


@pytest.fixture
def runner(build, tmp_path):
    with WineRunner(build, tmp_path) as runner:
        yield runner


@pytest.fixture
def work(work_class, runner):  # noqa: F811
    """On Windows the sampler thread takes every sample."""
    work = work_class(runner)
    work.lengthen()
    return work


@pytest.fixture(scope="module")
def module_runner(build, tmp_path_factory):
    with WineRunner(build, tmp_path_factory.mktemp("module")) as runner:
        yield runner


@pytest.fixture
def venv(runner):
    """Made by profpython, in a folder with an awkward name. It sees the base's packages."""
    folder = runner.base / "my v\u00e9nv \u8a08"
    command = [runner.launcher, "--prof-quiet", "-m", "venv", "--without-pip"]
    runner.run([*command, "--system-site-packages", folder], cwd=runner.base).succeeded()
    return folder


@pytest.fixture
def activated_venv(runner, venv):
    runner.environment["VIRTUAL_ENV"] = windows_path(venv)
    return venv
