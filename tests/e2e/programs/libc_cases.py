"""Uses of the C library that a function standing in for it could disturb."""

import ctypes
import fcntl
import os
import sys
from pathlib import Path

from _cases import fork, run_case, wait


def write_program(text):
    path = Path("tool").absolute()
    path.write_text(text)
    path.chmod(0o755)
    return path


def spawn_without_first_line(library=None):
    path = write_program("echo the shell has run it\n")
    for spawn in (os.posix_spawn, os.posix_spawnp):
        try:
            wait(spawn(path, [path], os.environ))
        except OSError as error:
            print(error.strerror, flush=True)
    if library is not None:
        print(ctypes.CDLL(library).spawn_as_old_program(bytes(path)))


def look_up(library):
    print(ctypes.CDLL(library).next_is_after_caller())
    libc = ctypes.CDLL("libc.so.6")
    print(libc.abs(-3), hasattr(libc, "no_such_function"), hasattr(ctypes.CDLL("libm.so.6"), "cos"))


def say_if_locked(path):
    def try_lock():
        try:
            fcntl.lockf(os.open(path, os.O_WRONLY), fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError as error:
            print(error.strerror)

    wait(fork(try_lock))


def start_locked_file(way):
    """A script that locks itself, so that only one copy runs at a time."""
    path = write_program(f"#!/usr/bin/env -S {sys.executable} {__file__} say_if_locked\n")
    descriptor = os.open(path, os.O_RDONLY)
    os.set_inheritable(descriptor, True)
    fcntl.lockf(descriptor, fcntl.LOCK_SH)
    if way == "spawn":
        wait(os.posix_spawn(path, [path], os.environ))
    else:
        os.execv(path, [path])


run_case(globals())
