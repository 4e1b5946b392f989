"""Programs that fork, execute and wait."""

import ctypes
import os
import subprocess
import sys
import threading
import warnings

from _cases import fork, run_case, wait
from _truth import hot_spot, spin

CLONE_NEWUSER = 0x10000000


def only_thread_returns():
    """The child ends because its last thread does, with no call to exit."""

    def job():
        if pid := os.fork():
            print(wait(pid))
        else:
            hot_spot()

    warnings.simplefilter("ignore", DeprecationWarning)
    thread = threading.Thread(target=job)
    thread.start()
    thread.join()


def child_exits_normally():
    if pid := os.fork():
        print(wait(pid))
    else:
        hot_spot()
        sys.exit(4)


def daemon():
    def detach():
        os.setsid()
        fork(serve)

    def serve():
        os.chdir("/")
        os.close(write_end)
        os.read(read_end, 1)  # Returns once the root is gone.
        os.closerange(0, 1 << 16)
        hot_spot()
        os._exit(0)

    read_end, write_end = os.pipe()
    print(wait(fork(detach)))


def failed_exec():
    hot_spot(0.1)
    for _ in range(3):
        try:
            os.execvp("no-such-program", ["no-such-program"])
        except OSError as error:
            print(error)
    # Nothing is wrong with this file, so only the kernel refuses.
    for program in ("/bin/sh", os.open("/bin/sh", os.O_RDONLY)):
        try:
            os.execve(program, ["sh", "x" * 10_000_000], {})
        except OSError as error:
            print(error)
    hot_spot()


def exec_other_program():
    hot_spot()
    os.execvp("sh", ["sh", "-c", "echo replaced; exit 5"])


def every_way_to_start():
    child = [sys.executable, __file__, "brief_work"]
    print(subprocess.call(child))
    print(subprocess.call(child, preexec_fn=os.setsid))
    print(wait(os.posix_spawn(child[0], child, os.environ)))
    print(os.spawnv(os.P_WAIT, child[0], child))
    print(os.system(subprocess.list2cmdline(child)))
    pid, _terminal = os.forkpty()
    print(wait(pid or os.execv(child[0], child)))


def brief_work():
    hot_spot(0.08)


def fork_behind_pythons_back():
    pid = ctypes.PyDLL(None).fork()
    if pid == 0:
        spin(0.05)
        os._exit(6)
    print(wait(pid))
    hot_spot()


def wait_for_all():
    for _ in range(3):
        fork(spin, 0.01)
    hot_spot()
    reaped = 0
    try:
        while os.wait():
            reaped += 1
    except ChildProcessError:
        print("reaped", reaped)


def count_fork_warnings(extra_threads):
    for _ in range(int(extra_threads)):
        threading.Thread(target=threading.Event().wait, daemon=True).start()
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        for _ in range(50):
            wait(fork(spin, 0))
    print(len(caught))


def new_user_namespace():
    """The kernel refuses this to a process with a second thread."""
    spin(0.03)
    if hasattr(os, "unshare"):
        os.unshare(CLONE_NEWUSER)
    elif ctypes.CDLL(None).unshare(CLONE_NEWUSER) != 0:
        sys.exit("unshare failed")
    hot_spot()


run_case(globals())
