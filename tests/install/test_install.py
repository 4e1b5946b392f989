"""Each way of installing gives commands that work once the checkout is gone."""

import shutil
import sys
import zipfile
from pathlib import Path

from installing import assert_commands_work, make_venv, run

COMMANDS = ("profpython", "profpython-report")


def is_native(path):
    with path.open("rb") as file:
        return file.read(4) == b"\x7fELF"


def assert_self_contained(prefix):
    commands = [prefix / "bin" / name for name in COMMANDS]
    assert all(map(is_native, commands))
    private_files = [path for path in (prefix / "lib/profpython").rglob("*") if path.is_file()]
    for path in commands + list(filter(is_native, private_files)):
        needs = [line for line in run("readelf", "-d", path).splitlines() if "(NEEDED)" in line]
        assert not [line for line in needs if "libuv" in line or "msgpack" in line], path


def test_pip_installs_from_a_clone_and_uninstalls(checkout, tmp_path):
    venv = tmp_path / "a venv"
    python = make_venv(venv)
    run(python, "-m", "pip", "install", ".", cwd=checkout)
    shutil.rmtree(checkout)
    assert_commands_work(venv / "bin", venv, tmp_path)
    package = Path(
        run(python, "-I", "-c", "import profpython; print(*profpython.__path__, end='')")
    )
    assert package.parent.name == "site-packages"
    assert package.is_relative_to(venv)
    assert all(
        (package / name).is_file() for name in ("py.typed", "ray/__init__.py", "ray/worker.sh")
    )

    run(python, "-m", "pip", "uninstall", "--yes", "profpython")
    assert not list(venv.rglob("*profpython*"))


def test_pip_installs_from_a_git_url(checkout, tmp_path):
    git = ("git", "-C", checkout, "-c", "user.name=Test", "-c", "user.email=test@example.invalid")
    run(*git, "init")
    run(*git, "add", "--all")
    run(*git, "commit", "--no-gpg-sign", "--message=Test")
    venv = tmp_path / "venv"
    python = make_venv(venv, "--copies")
    run(python, "-m", "pip", "install", f"git+{checkout.as_uri()}")
    shutil.rmtree(checkout)
    assert_commands_work(venv / "bin", venv, tmp_path)


def test_a_wheel_outlives_the_environment_that_built_it(checkout, tmp_path):
    builder = tmp_path / "builder"
    run(make_venv(builder), "-m", "pip", "wheel", "--wheel-dir", tmp_path, checkout)
    shutil.rmtree(checkout)
    shutil.rmtree(builder)

    (wheel,) = tmp_path.glob("*.whl")
    interpreter = f"cp{sys.version_info.major}{sys.version_info.minor}"
    assert f"-{interpreter}-{interpreter}{sys.abiflags}-linux_" in wheel.name
    with zipfile.ZipFile(wheel) as archive:
        scripts = [name.rpartition("/")[2] for name in archive.namelist() if "/scripts/" in name]
    assert sorted(scripts) == list(COMMANDS)

    venv = tmp_path / "venv"
    run(make_venv(venv), "-m", "pip", "install", "--no-index", wheel)
    assert_self_contained(venv)
    assert_commands_work(venv / "bin", venv, tmp_path)


def test_cmake_installs_a_prefix_that_can_be_moved(checkout, tmp_path):
    run("cmake", "-S", ".", "-B", "build", f"-DPython3_EXECUTABLE={sys.executable}", cwd=checkout)
    run("cmake", "--build", "build", "--parallel", "2", cwd=checkout)
    run("cmake", "--install", "build", "--prefix", tmp_path / "prefix", cwd=checkout)
    shutil.rmtree(checkout)
    moved = (tmp_path / "prefix").rename(tmp_path / "moved")
    assert_commands_work(moved / "bin", sys.prefix, tmp_path)
