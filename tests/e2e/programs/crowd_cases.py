"""Each case has COUNT processes and threads at once, the first included, and needs no more."""

import contextlib
import multiprocessing
import os
import subprocess
import sys
import threading

import confine
from _cases import fork, run_case, spawn, wait
from _truth import hot_spot

COUNT = 12
# Says that it runs, and ends when its input does.
HOLD = "import sys; print(flush=True); sys.stdin.read()"


def pool():
    """A pool has three threads of its own."""
    with multiprocessing.get_context("fork").Pool(COUNT - 4) as workers:
        workers.apply(hot_spot)


@contextlib.contextmanager
def idle_pythons(count):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with contextlib.ExitStack() as children:
        for _ in range(count):
            child = subprocess.Popen([sys.executable, "-S", "-c", HOLD], **pipes)
            children.enter_context(child).stdout.readline()
        yield


def last_is_spawned():
    with idle_pythons(COUNT - 2):
        assert wait(spawn(hot_spot.__name__)) == 0


def last_is_a_thread():
    with idle_pythons(COUNT - 2):
        thread = threading.Thread(target=hot_spot)
        thread.start()
        thread.join()


def last_is_a_shell():
    with idle_pythons(COUNT - 2):
        hot_spot()
        assert os.system("true") == 0


def shell_forks_the_last():
    """With three Pythons there is still room for the shell, but not for all of its children."""
    with idle_pythons(2):
        hot_spot()
        script = "cat <&3 & " * (COUNT - 4)
        reader, writer = os.pipe()
        with subprocess.Popen(
            ["sh", "-ec", f"exec 3<&0; {script} echo; wait"], stdin=reader, stdout=subprocess.PIPE
        ) as shell:
            shell.stdout.readline()
            os.close(writer)
        assert shell.returncode == 0


def too_many():
    """The second crowd consists of new programs, which know nothing of the limit."""
    for _ in range(2):
        with idle_pythons(COUNT - 1):
            try:
                fork(wait, 0)
            except BlockingIOError as error:
                print(error)


def fork_under_filter():
    confine.limit("NPROC", 0)
    confine.seccomp("kill", "socket")
    try:
        os.fork()
    except BlockingIOError as error:
        print(error)


def huge_stack():
    threading.stack_size(1 << 60)
    with contextlib.suppress(RuntimeError):
        threading.Thread(target=print).start()


if __name__ == "__main__":
    run_case(globals())
