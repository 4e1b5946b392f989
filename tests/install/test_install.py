"""Each way of installing gives commands that work once the checkout is gone."""

import json
import os
import re
import shutil
import sys
import zipfile
from pathlib import Path

import pytest
from installing import assert_commands_work, make_venv, run
from linked_code import assert_licences_match

COMMANDS = ["profpython", "profpython-report"]
GLIBC = {"libc.so.6", "libdl.so.2", "libm.so.6", "libpthread.so.0", "librt.so.1"}

NATIVE_LIBRARY = """\
#include <ctime>
namespace shape { void spin() { for (auto end = clock() + 200000; clock() < end;) {} } }
void as_in_rust() asm("_RNvNtCs1234_5shape6circle4area");
void as_in_rust() { shape::spin(); }
extern "C" void work() { as_in_rust(); }
"""


def is_native(path):
    with path.open("rb") as file:
        return file.read(4) == b"\x7fELF"


def install(tool, python, *arguments):
    if tool == "uv":
        run("uv", "pip", "install", "--no-cache", "--python", python, *arguments)
    else:
        run(python, "-m", "pip", "install", "--no-cache-dir", *arguments)


def assert_uninstalls(tool, prefix):
    if tool == "uv":
        run("uv", "pip", "uninstall", "--python", prefix / "bin/python", "profpython")
    else:
        run(prefix / "bin/python", "-m", "pip", "uninstall", "--yes", "profpython")
    # uv leaves the empty folders of a wheel's data.
    named = [*prefix.rglob("*profpython*"), *prefix.rglob("*profpython*/**/*")]
    left = [path for path in named if path.is_file()]
    assert left == []


def test_the_wheel_is_manylinux_hosted_and_self_contained(wheel, installed):
    assert "-py3-none-manylinux" in wheel.name
    with zipfile.ZipFile(wheel) as archive:
        names = [name for name in archive.namelist() if not name.endswith("/")]
    assert sorted(name.rpartition("/")[2] for name in names if "/scripts/" in name) == COMMANDS
    assert not [name for name in names if ".libs/" in name], "auditwheel had to add a library"
    assert {"profpython/py.typed", "profpython/ray/worker.sh"} <= set(names)
    assert all(is_native(installed / "bin" / name) for name in COMMANDS)
    assert "hosted" in run(installed / "bin/profpython", "--prof-version")


def test_the_wheel_has_the_licences_of_what_is_linked(wheel):
    held = assert_licences_match(wheel, wheel.parents[1] / "maps")
    assert {"libdw", "libiberty", "libuv", "musl"} <= held
    assert wheel.stat().st_size < 5_000_000


def test_the_wheel_names_native_frames_with_its_own_libraries(installed, tmp_path):
    private = installed / "lib/profpython"
    loaded = re.findall(r"=> (\S+)", run("ldd", private / "profpython-aggregator"))
    assert {Path(path).name for path in loaded if private not in Path(path).parents} <= GLIBC

    (tmp_path / "shape.cc").write_text(NATIVE_LIBRARY)
    run("c++", "-shared", "-fPIC", "-o", "shape.so", "shape.cc", cwd=tmp_path)
    (tmp_path / "program.py").write_text("import ctypes; ctypes.CDLL('./shape.so').work()")
    run(installed / "bin/profpython", "--prof-native", "program.py", cwd=tmp_path)
    report = json.loads(run(installed / "bin/profpython-report", "--format=json", cwd=tmp_path))
    assert {"shape::spin", "shape::circle::area"} <= {row["name"] for row in report["functions"]}


@pytest.mark.parametrize("tool", ["pip", "uv"])
def test_the_wheel_installs_into_a_venv_and_uninstalls(wheel, tool, tmp_path):
    venv = tmp_path / "a venv"
    install(tool, make_venv(venv, "--copies" if tool == "pip" else "--without-pip"), wheel)
    assert_commands_work(venv / "bin", venv, tmp_path)
    assert_uninstalls(tool, venv)


@pytest.mark.parametrize("tool", ["pip", "uv"])
def test_the_wheel_installs_into_conda_and_uninstalls(wheel, conda_environment, tool, tmp_path):
    install(tool, conda_environment / "bin/python", wheel)
    assert_commands_work(conda_environment / "bin", conda_environment, tmp_path)
    assert_uninstalls(tool, conda_environment)


def test_a_wheel_in_the_users_folder_finds_python_on_the_path(
    wheel, conda_environment, tmp_path, monkeypatch
):
    monkeypatch.setenv("PYTHONUSERBASE", str(tmp_path / "user"))
    monkeypatch.setenv("PATH", str(conda_environment / "bin"), prepend=os.pathsep)
    install("pip", conda_environment / "bin/python", "--user", wheel)
    assert_commands_work(tmp_path / "user/bin", conda_environment, tmp_path)


def test_the_installed_plugin_labels_tests_and_stock_python_loads_the_profile(installed, tmp_path):
    (tmp_path / "test_spin.py").write_text(
        "import time\n"
        "def test_spin():\n"
        "    end = time.thread_time() + 0.1\n"
        "    while time.thread_time() < end: sum(range(10_000))\n"
    )
    arguments = ("-m", "pytest", "-W", "error", "test_spin.py")
    run(installed / "bin/python", *arguments, cwd=tmp_path)
    assert not (tmp_path / ".profpython").exists()
    run(installed / "bin/profpython", *arguments, cwd=tmp_path)
    code = "import profpython; print(*(label.name for label in profpython.load().labels))"
    assert (
        "test_spin.py::test_spin" in run(installed / "bin/python", "-c", code, cwd=tmp_path).split()
    )


def test_pip_builds_the_sdist_in_conda(sdist, conda_environment, tmp_path):
    install("pip", conda_environment / "bin/python", sdist)
    assert_commands_work(conda_environment / "bin", conda_environment, tmp_path)
    assert_uninstalls("pip", conda_environment)


@pytest.mark.parametrize("tool", ["pip", "uv"])
def test_a_git_url_installs_into_a_venv(checkout, tool, tmp_path):
    git = ("git", "-C", checkout, "-c", "user.name=Test", "-c", "user.email=test@example.invalid")
    run(*git, "init")
    run(*git, "add", "--all")
    run(*git, "commit", "--no-gpg-sign", "--message=Test")
    venv = tmp_path / "venv"
    install(tool, make_venv(venv), f"git+{checkout.as_uri()}")
    shutil.rmtree(checkout)
    assert_commands_work(venv / "bin", venv, tmp_path)


def test_cmake_installs_a_prefix_that_can_be_moved(checkout, tmp_path):
    options = (f"-DPython3_EXECUTABLE={sys.executable}", "-DCMAKE_C_FLAGS_RELEASE=-O0")
    # Make compiles in other folders than Ninja, so ccache would know no file.
    no_cache = "-DCMAKE_C_COMPILER_LAUNCHER="
    quiet = "-DCMAKE_RULE_MESSAGES=OFF"  # Each message is a start of CMake.
    run("cmake", "-S", ".", "-B", "build", *options, no_cache, quiet, cwd=checkout)
    run("cmake", "--build", "build", "--parallel", "2", cwd=checkout)
    run("cmake", "--install", "build", "--prefix", tmp_path / "prefix", cwd=checkout)
    shutil.rmtree(checkout)
    moved = (tmp_path / "prefix").rename(tmp_path / "moved")
    assert_commands_work(moved / "bin", sys.prefix, tmp_path)
    assert (moved / "share/man/man1/profpython.1").is_file()
