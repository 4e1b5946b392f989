"""The wheel's runtime on an older C library than the one that it was built with."""

import platform

import pytest
from installing import attempt, install_from_conda_forge, write_script


@pytest.mark.skipif(platform.machine() != "x86_64", reason="only x86-64 has two versions")
def test_posix_spawn_refuses_a_file_without_a_first_line(installed, conda_environment, tmp_path):
    """Before glibc 2.36, a lookup without a version gives the function that uses the shell."""
    install_from_conda_forge(tmp_path / "old", "sysroot_linux-64=2.34")
    libraries = tmp_path / "old/x86_64-conda-linux-gnu/sysroot/lib64"
    loader = (libraries / "ld-linux-x86-64.so.2", "--library-path", libraries)
    runtime = installed / "lib/profpython/libprofpython-runtime.so"
    write_script(tmp_path / "tool", "echo the shell has run it\n")
    code = "import os; print(os.confstr('CS_GNU_LIBC_VERSION')); os.posix_spawn('tool', ['t'], {})"
    python = conda_environment / "bin/python"
    result = attempt(*loader, "--preload", runtime, python, "-c", code, cwd=tmp_path)
    assert result.stdout == "glibc 2.34\n"
    assert result.stderr.startswith("Traceback")
    assert "Exec format error" in result.stderr
