"""Programs for the limits and namespaces of containers."""

import multiprocessing
import os
import signal
import socket
import subprocess
import sys

from _cases import fork, run_case, wait
from _truth import burn

NOBODY = 65534
BALLAST_BYTES = 64 << 20
FLUSH_RECORD = b"\x92\x48"
STARTED_FIELD = slice(11, 20)


def crowd(count):
    """All workers live until stdin closes. Then the first is killed, and the second works."""

    def worker(number):
        sys.stdin.read()
        if number == 0:
            os.kill(os.getpid(), signal.SIGKILL)
        if number == 1:
            burn(0.1)

    pids = [fork(worker, number) for number in range(int(count))]
    print("started", flush=True)
    for pid in pids:
        wait(pid)


def hold_ballast():
    ballast = b"x" * BALLAST_BYTES
    print("started", flush=True)
    sys.stdin.read()
    del ballast


def shell_with_large_child():
    command = ["sh", "-c", '"$@"; true', "sh", sys.executable, __file__, "hold_ballast"]
    subprocess.run(command, check=True)


def task():
    burn(0.1)


def with_helpers():
    """Leaves a fork server and a resource tracker, which exit only after this process."""
    worker = multiprocessing.get_context("forkserver").Process(target=task)
    worker.start()
    worker.join()


def with_worker_left():
    """It has the fork server's command line."""
    multiprocessing.get_context("forkserver").Process(target=signal.pause).start()
    os._exit(0)


def ask_as_two_users(profile):
    """Stdin gives the address of the run's pipe."""
    address = "\0" + input()
    with open(profile, "rb") as file:
        request = FLUSH_RECORD + file.read()[STARTED_FIELD]
    for user in (0, NOBODY):
        os.setuid(user)
        with socket.socket(socket.AF_UNIX) as pipe:
            pipe.setsockopt(socket.SOL_SOCKET, socket.SO_PASSCRED, 1)
            pipe.connect(address)
            pipe.sendall(request)
            print("answered" if pipe.recv(1) else "refused")


if __name__ == "__main__":
    run_case(globals())
