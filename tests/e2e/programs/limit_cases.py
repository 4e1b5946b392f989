"""Programs that live within tight limits, or give up their rights."""

import contextlib
import mmap
import os
import resource
import signal
import socket
import subprocess
import sys

from _cases import fork, run_case, wait
from _truth import hot_spot, piece_s, spin


def work():
    spin(0.05)
    print("done")


def use_every_descriptor():
    files = []
    with contextlib.suppress(OSError):
        while True:
            files.append(os.open(os.devnull, os.O_RDONLY))
    spin(0.05)
    print(len(files), wait(fork(spin, 0.05)))


def forbid_new_descriptors():
    resource.setrlimit(resource.RLIMIT_NOFILE, (0, 0))
    spin(0.05)
    print(wait(fork(spin, 0.05)))


def free_address_space():
    """Prints how many mebibytes can still be mapped."""
    hot_spot()
    blocks = []
    with contextlib.suppress(OSError, MemoryError):
        while True:
            blocks.append(mmap.mmap(-1, 1 << 20))
    count = len(blocks)
    blocks.clear()
    print(count)


def drop_privileges(user):
    def child():
        print(spin(piece_s(0.2)))

    def parent():
        print(spin(piece_s(0.2)))

    os.setgroups([])
    os.setgid(int(user))
    os.setuid(int(user))
    parent()
    sys.exit(wait(fork(child)))


def start_child_under(*prefix):
    sys.exit(subprocess.call([*prefix, sys.executable, __file__, hot_spot.__name__]))


def wake_and_end_a_child():
    near, far = socket.socketpair()
    if (pid := os.fork()) == 0:
        far.close()
        near.recv(1)
        os._exit(1)
    near.send(b"x")
    os.kill(pid, signal.SIGTERM)
    print(os.waitpid(pid, 0)[1])
    near.close()  # The warning for an open socket would ask for its peer.
    far.close()


run_case(globals())
