"""--prof-attach finds an interpreter however it was linked, and says why where it cannot."""

import json
import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from confinement import (
    after_shell,
    as_nobody,
    as_pid_1,
    needs_root,
    with_empty_disk_at,
    with_seccomp,
)
from extension_builder import SOURCES
from harness import STOCK, program, wait_until

TARGET = program("attach_target")
# The system's Python comes with both kinds of libpython, whichever one runs the tests.
SYSTEM_PYTHON = "/usr/bin/python3"
WAIT = "print(flush=True); input()"


@pytest.fixture(scope="module")
def system():
    """The build settings of the system's Python."""
    script = "import json, sysconfig; print(json.dumps(sysconfig.get_config_vars()))"
    return json.loads(subprocess.check_output([SYSTEM_PYTHON, "-I", "-c", script]))


def shared_library(system):
    return Path(system["LIBPL"], system["LDLIBRARY"]).resolve()


def compile_c(*arguments):
    subprocess.run(["gcc", *arguments], check=True, capture_output=True)


def started(runner, *command, **settings):
    process = runner.start(command, **settings)
    process.read_line()
    assert process.poll() is None, process.finish().stderr
    return process


def assert_is_recorded(runner, target, pid=None, under=()):
    """Frames need the types, and a thread's name needs the secret of the hashes too."""

    def has_everything():
        report = runner.report() if runner.profile.exists() else {"threads": []}
        names = [thread["name"] for thread in report["threads"]]
        return "busy one" in names and report.seconds("keep_busy") > 0

    profiler = runner.start([*under, *runner.command(f"--prof-attach={pid or target.pid}")])
    wait_until(lambda: profiler.poll() is not None or has_everything(), "the target's work")
    profiler.send_signal(signal.SIGINT)
    profiler.finish().succeeded()
    assert has_everything()
    target.finish().succeeded()


def assert_is_refused(runner, pid, *phrases, under=()):
    outcome = runner.run([*under, runner.launcher, f"--prof-attach={pid}"])
    (line,) = outcome.stderr.splitlines()
    assert (outcome.status, outcome.stdout, outcome.messages) == (2, "", [line])
    assert all(phrase in line for phrase in phrases), line
    assert not list(runner.folder.iterdir())


def test_a_stripped_and_statically_linked_interpreter_is_found(runner, system):
    python, folder = runner.base / "static", Path(system["LIBPL"])
    inputs = [folder / "python.o", folder / system["LIBRARY"], "-lexpat", "-lz", "-lm"]
    compile_c("-static", "-s", "-fno-lto", "-o", python, *inputs)
    assert b"Py_GetVersion" not in python.read_bytes()
    assert_is_recorded(runner, started(runner, python, "-S", TARGET, env={"PYTHONHOME": "/usr"}))


@pytest.mark.parametrize("is_linked", [False, True], ids=["loaded", "linked"])
def test_of_an_applications_two_interpreters_the_running_one_is_found(runner, system, is_linked):
    host, library = runner.base / "host", shared_library(system)
    linking = ["-DLINKED", "-fno-pie", "-no-pie", library] if is_linked else []
    compile_c("-D_GNU_SOURCE", "-o", host, SOURCES / "embedding_host.c", *linking, "-ldl")
    idle = shutil.copy(library, runner.base / "idle.so")
    variables = {"PYTHONHOME": "/usr", "LIBPYTHON": library, "IDLE_LIBPYTHON": idle}
    assert_is_recorded(runner, started(runner, host, "-S", TARGET, env=variables))


def test_an_interpreter_whose_file_was_replaced_is_found(runner):
    python = shutil.copy(SYSTEM_PYTHON, runner.base / "python")
    target = started(runner, python, "-S", TARGET, env={"PYTHONHOME": "/usr"})
    os.replace(shutil.copy("/bin/true", runner.base), python)
    assert_is_recorded(runner, target)


def test_an_interpreter_in_another_mount_and_pid_namespace_is_found(runner):
    hidden = runner.base / "hidden"
    hidden.mkdir()
    copy = after_shell(f"cp {SYSTEM_PYTHON} {hidden}/python")
    under = [*as_pid_1(), *with_empty_disk_at(hidden, "64m"), *copy]
    target = runner.start([*under, hidden / "python", "-S", TARGET], env={"PYTHONHOME": "/usr"})
    assert target.read_line() == "1"
    (pid,) = Path(f"/proc/{target.pid}/task/{target.pid}/children").read_text().split()
    assert_is_recorded(runner, target, pid)


@pytest.mark.short
def test_memory_is_read_where_seccomp_forbids_the_usual_call(runner):
    under = with_seccomp("errno", ["process_vm_readv"])
    assert_is_recorded(runner, started(runner, STOCK, TARGET), under=under)


def test_what_is_no_running_python_is_refused(runner):
    assert_is_refused(runner, 2**31 - 1, "there is no process 2147483647", "check the pid")

    shell = started(runner, "sh", "-c", "echo; read line")
    assert_is_refused(runner, shell.pid, "runs no Python")
    shell.kill()
    os.waitid(os.P_PID, shell.pid, os.WEXITED | os.WNOWAIT)
    assert_is_refused(runner, shell.pid, "has ended")

    python = started(runner, STOCK, TARGET)
    thread = next(
        name for name in os.listdir(f"/proc/{python.pid}/task") if int(name) != python.pid
    )
    assert_is_refused(runner, thread, f"is a thread of process {python.pid}")


def test_an_interpreter_that_has_not_started_is_refused(runner, system):
    preload = {"LD_PRELOAD": shared_library(system)}
    shell = started(runner, "sh", "-c", "echo; read line", env=preload)
    assert_is_refused(runner, shell.pid, "has not started", "try again")


@pytest.mark.parametrize("version", ["3.9.18", "3.99.0", "3.14.0b1"])
def test_an_unknown_version_is_refused(runner, version):
    script = f"""
import ctypes
ctypes.pythonapi.Py_GetVersion.restype = ctypes.c_void_p
ctypes.memmove(ctypes.pythonapi.Py_GetVersion(), b"{version} (main) [GCC]", {len(version) + 14})
{WAIT}"""
    target = started(runner, STOCK, "-c", script)
    assert_is_refused(runner, target.pid, f"runs Python {version},", "releases of 3.10 to 3.")


@needs_root
def test_a_process_that_may_not_be_read_is_refused_with_the_reason(runner):
    roots = started(runner, STOCK, "-c", WAIT)
    assert_is_refused(runner, roots.pid, "another user (0)", under=as_nobody())

    script = f"import ctypes; ctypes.CDLL(None).prctl(4, 0, 0, 0, 0); {WAIT}"
    closed = started(runner, *as_nobody(), STOCK, "-c", script)
    assert_is_refused(runner, closed.pid, "not dumpable", under=as_nobody())

    container = ["setpriv", "--bounding-set=-sys_ptrace"]
    assert_is_refused(runner, closed.pid, "--cap-add=SYS_PTRACE", under=container)
