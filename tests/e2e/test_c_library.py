"""The functions that the runtime stands in for behave as the C library's own."""

import platform
import re
import subprocess
from collections import defaultdict
from pathlib import Path

import pytest
from extension_builder import build_library
from harness import program

CASES = program("libc_cases")


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    return build_library(tmp_path_factory.mktemp("library"), "libc_user")


def versions_of_functions(path):
    """For each function that the file defines, the address of each of its versions."""
    listing = subprocess.check_output(["nm", "--dynamic", "--defined-only", path], text=True)
    functions = defaultdict(dict)
    for address, name, version in re.findall(r"(?m)^(\w+) [TWi] (\w+)(\S*)$", listing):
        functions[name][version] = address
    return functions


def test_hook_has_versions_wherever_those_of_the_c_library_differ(build):
    (libc,) = set(re.findall(r"/\S+/libc[.-]\S*so\S*", Path("/proc/self/maps").read_text()))
    originals = versions_of_functions(libc)
    hooks = versions_of_functions(build.site_packages.parent / "libprofpython-runtime.so")
    assert {"posix_spawn", "read", "dlsym"} <= hooks.keys()
    for name, versions in hooks.items():
        if len(set(originals[name].values())) > 1:
            known = {version.lstrip("@") for version in originals[name]}
            assert {version.lstrip("@") for version in versions} <= known, name


@pytest.mark.skipif(platform.machine() != "x86_64", reason="only x86-64 has two versions")
def test_each_caller_gets_its_own_version_of_posix_spawn(runner, library):
    if runner.build.is_sanitized:
        pytest.skip("ASan's own posix_spawn has one version")
    outcome = runner.same_as_stock(CASES, "spawn_without_first_line", library)
    assert outcome.stdout == "Exec format error\n" * 2 + "the shell has run it\n0\n"


def test_lookups_start_from_their_caller_and_fail_as_usual(runner, library):
    assert runner.same_as_stock(CASES, "look_up", library).stdout == "1\n3 False True\n"


@pytest.mark.parametrize("way", ["spawn", "exec"])
def test_lock_on_a_programs_file_survives_starting_it(runner, way):
    outcome = runner.same_as_stock(CASES, "start_locked_file", way)
    assert outcome.stdout == "Resource temporarily unavailable\n"
