"""Fixtures of the tests of configuring and installing.

    PYTHON -m pytest tests/install --python=CONDA_PYTHON --python=... --python=...

PYTHON needs tests/install/requirements.txt. The others are of three versions or more.
pip and uv need their index, and micromamba needs conda-forge.
"""

import os
import shutil
import sys
import tempfile
from pathlib import Path

import pytest

pytest.register_assert_rewrite("installing", "linked_code")

from installing import SOURCE, make_conda_environment, make_venv, run  # noqa: E402
from linked_code import WRITE_MAPS  # noqa: E402


def pytest_addoption(parser):
    parser.addoption(
        "--python", action="append", default=[], type=Path, help="an interpreter to profile"
    )


def pytest_generate_tests(metafunc):
    if "python" in metafunc.fixturenames:
        metafunc.parametrize("python", metafunc.config.getoption("--python"), ids=str)


@pytest.fixture(scope="session")
def pythons(pytestconfig):
    """The first is conda's."""
    given = pytestconfig.getoption("--python")
    if len(given) < 3:
        pytest.exit("three --python are needed; ./dev test install gives them", returncode=4)
    return given


@pytest.fixture(scope="session", autouse=True)
def no_activated_environment():
    with pytest.MonkeyPatch.context() as patch:
        for name in ("VIRTUAL_ENV", "CONDA_PREFIX", "PYTHONPATH", "PYTHONHOME"):
            patch.delenv(name, raising=False)
        patch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
        yield


@pytest.fixture(scope="session", autouse=True)
def shared_compilations():
    """Installers build in a folder directly under the source, with the options of ./dev, so that
    ccache knows each file wherever it was unpacked."""
    with pytest.MonkeyPatch.context() as patch:
        if shutil.which("ccache"):
            patch.setenv("CMAKE_C_COMPILER_LAUNCHER", "ccache")
            patch.setenv("CCACHE_BASEDIR", tempfile.gettempdir())
        patch.setenv("SKBUILD_BUILD_DIR", "build")
        patch.setenv("CMAKE_ARGS", f"-DPROFPYTHON_WERROR={os.environ.get('CI', 'OFF')}")
        patch.setenv("CC", os.environ.get("CC", "cc"))
        yield


def copy_source(folder):
    listing = run(
        "git", "-C", SOURCE, "ls-files", "-z", "--cached", "--others", "--exclude-standard"
    )
    for name in listing.split("\0"):
        if os.path.isfile(SOURCE / name):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(SOURCE / name, folder / name)
    return folder


@pytest.fixture
def checkout(tmp_path):
    """A copy of the working tree, which the test may delete."""
    return copy_source(tmp_path / "checkout")


@pytest.fixture(scope="session")
def sdist(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sdist")
    run(
        sys.executable, "-m", "build", "--sdist", "--outdir", folder, copy_source(folder / "source")
    )
    shutil.rmtree(folder / "source")
    (archive,) = folder.glob("*.tar.gz")
    return archive


@pytest.fixture(scope="session")
def wheel(sdist, tmp_path_factory):
    """Built from the sdist and passed by auditwheel. The interpreter that built it is gone, and
    its build folder has moved to ../maps."""
    folder = tmp_path_factory.mktemp("wheel")
    builder = make_conda_environment(folder / "builder") / "bin/python"
    run("tar", "--extract", "--file", sdist, "--one-top-level=source", "--strip=1", cwd=folder)
    pip_wheel = (builder, "-m", "pip", "wheel", "--no-cache-dir", "--wheel-dir", folder)
    run("env", f"LDFLAGS={WRITE_MAPS}", *pip_wheel, folder / "source")
    (folder / "source/build").rename(folder / "maps")
    shutil.rmtree(folder / "source")
    shutil.rmtree(folder / "builder")
    run("auditwheel", "repair", "--wheel-dir", folder / "repaired", *folder.glob("*.whl"))
    (repaired,) = (folder / "repaired").glob("*.whl")
    return repaired


@pytest.fixture(scope="session")
def conda_environment(tmp_path_factory):
    return make_conda_environment(tmp_path_factory.mktemp("conda") / "environment")


@pytest.fixture(scope="session")
def installed(wheel, tmp_path_factory):
    """A venv that holds the wheel and pytest."""
    venv = tmp_path_factory.mktemp("installed")
    python = make_venv(venv, "--without-pip")
    run("uv", "pip", "install", "--python", python, wheel, f"pytest=={pytest.__version__}")
    return venv


@pytest.fixture(scope="session")
def uv_tool(wheel, tmp_path_factory):
    """The folder of commands that `uv tool install` has filled."""
    home = tmp_path_factory.mktemp("uv")
    places = (f"UV_TOOL_DIR={home}/my tools", f"UV_TOOL_BIN_DIR={home}/bin")
    run("env", *places, "uv", "tool", "install", "--python", sys.executable, wheel)
    return home / "bin"


@pytest.fixture(scope="session")
def pipx_tool(wheel, tmp_path_factory):
    home = tmp_path_factory.mktemp("pipx")
    places = [f"PIPX_{name.upper()}_DIR={home}/{name}" for name in ("bin", "man", "completion")]
    run("env", f"PIPX_HOME={home}/home", *places, "pipx", "install", wheel)
    return home / "bin"
