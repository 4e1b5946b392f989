"""Configuring picks the right interpreter, and names whatever is wrong or missing."""

import sys

import pytest
from installing import SOURCE, attempt, make_venv, run


@pytest.fixture(scope="module")
def configure(tmp_path_factory):
    """Returns CMake's status and its output, on one line. All tests share one build folder."""
    folder = tmp_path_factory.mktemp("build")

    def configure(*options, python=sys.executable):
        forget = ("-UPROFPYTHON_*", "-ULIBUV_*", "-UMSGPACK_*", "-UCMAKE_FIND_ROOT_PATH*")
        result = attempt(
            "cmake", "-S", SOURCE, "-B", folder, *forget, f"-DPython3_EXECUTABLE={python}", *options
        )
        return result.returncode, " ".join((result.stdout + result.stderr).split())

    return configure


@pytest.fixture
def disguised_python(tmp_path):
    """Makes an interpreter that runs a line of code as it starts, to pass for another."""

    def make(code):
        python = make_venv(tmp_path / "venv", "--without-pip")
        (site_packages,) = (tmp_path / "venv/lib").glob("python*/site-packages")
        (site_packages / "disguise.pth").write_text(f"import platform, sys, sysconfig; {code}\n")
        return python

    return make


@pytest.mark.parametrize(
    ("disguise", "name"),
    [
        ("sys.version_info = (3, 9)", "CPython 3.9"),
        ("sys.version_info = (3, 16)", "CPython 3.16"),
        (
            "sysconfig.get_config_vars()['Py_GIL_DISABLED'] = 1; sys.version_info = (3, 12)",
            "free-threaded CPython 3.12",
        ),
        ("platform.python_implementation = lambda: 'PyPy'", "PyPy 3."),
    ],
)
def test_an_unsupported_python_is_refused_by_name(configure, disguised_python, disguise, name):
    status, output = configure(python=disguised_python(disguise))
    assert status != 0
    assert f"does not support {name}" in output


def test_without_libpython_auto_hosts_and_linked_names_the_package(configure, disguised_python):
    python = disguised_python("sysconfig.get_config_vars(); sys.abiflags += 'x'")
    status, output = configure(python=python)
    assert status == 0
    assert f"hosted: {python}" in output

    status, output = configure("-DPROFPYTHON_EMBED=linked", python=python)
    assert status != 0
    assert "Install libpython3." in output


def test_auto_links_only_where_python_runs_on_libpython(configure):
    embedding = "linked" if "libpython" in run("readelf", "-d", sys.executable) else "hosted"
    status, output = configure()
    assert status == 0
    assert f"{embedding}: {sys.executable}" in output


def test_an_unknown_embedding_is_refused(configure):
    status, output = configure("-DPROFPYTHON_EMBED=static")
    assert status != 0
    assert "auto, linked or hosted, not 'static'" in output


def test_a_shim_is_resolved_to_its_interpreter(configure, tmp_path):
    shim = tmp_path / "shim"
    shim.write_text(f'#!/bin/sh\nexec "{sys.executable}" "$@"\n')
    shim.chmod(0o755)
    status, output = configure(python=shim)
    assert status == 0
    assert f": {sys.executable}" in output
    assert str(shim) not in output


def test_a_venv_of_copies_has_the_same_base_as_one_of_links(tmp_path):
    def base(option):
        python = make_venv(tmp_path / option.strip("-"), "--without-pip", option)
        facts = run(python, SOURCE / "cmake/describe_python.py").splitlines()
        return dict(fact.split("=", 1) for fact in facts)["BASE_EXECUTABLE"]

    assert (
        base("--copies") == base("--symlinks") == str((tmp_path / "symlinks/bin/python").resolve())
    )


@pytest.fixture
def bare_system(tmp_path):
    """Options that hide the system's libraries, and fetch from the test's own folder."""
    return (
        f"-DCMAKE_FIND_ROOT_PATH={tmp_path}",
        "-DCMAKE_FIND_ROOT_PATH_MODE_LIBRARY=ONLY",
        f"-DPROFPYTHON_MIRROR={tmp_path.as_uri()}",
    )


def test_missing_libuv_names_its_package(configure, bare_system):
    status, output = configure(*bare_system)
    assert status != 0
    assert "Install libuv1-dev" in output


def test_missing_msgpack_names_its_package(configure, bare_system, tmp_path):
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib/libuv.a").touch()
    status, output = configure(*bare_system)
    assert status != 0
    assert "Install libmsgpack-c-dev" in output


def test_an_archive_that_is_not_the_pinned_one_is_refused(configure, bare_system, tmp_path):
    _, output = configure(*bare_system)
    url = output.split("Fetching ")[1].split()[0]
    (tmp_path / url.rpartition("/")[2]).write_text("something else")
    status, output = configure(*bare_system)
    assert status != 0
    assert "its SHA-256 is" in output
