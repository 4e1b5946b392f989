"""Starts the words after the first argument as a command, in the way that the first names."""

import ctypes
import os
import shlex
import subprocess
import sys

from _cases import fork, run_case, wait
from _truth import emptied_environment

libc = ctypes.CDLL(None)


def direct(*command):
    sys.exit(subprocess.call(command))


def shell(*command):
    sys.exit(subprocess.call(f"{shlex.join(command)}; exit $?", shell=True))


def bash(*command):
    direct("bash", "-c", f"{shlex.join(command)}; exit $?")


def emptied(*command):
    environment = {**emptied_environment(), "PATH": os.environ["PATH"]}
    sys.exit(subprocess.call(command, env=environment))


def system(*command):
    sys.exit(os.waitstatus_to_exitcode(os.system(shlex.join(command))))


def popen(*command):
    libc.popen.restype = ctypes.c_void_p
    stream = libc.popen(os.fsencode(shlex.join(command)), b"w")
    sys.exit(os.waitstatus_to_exitcode(libc.pclose(ctypes.c_void_p(stream))))


def spawnp(*command):
    sys.exit(wait(os.posix_spawnp(command[0], command, os.environ)))


def execlp(*command):
    sys.exit(wait(fork(libc.execlp, *map(os.fsencode, (command[0], *command)), None)))


def become(*command):
    os.execvp(command[0], command)


run_case(globals())
