"""confine.py RESTRICTION[:ARGUMENT...] COMMAND...: restricts this process, then executes."""

import ctypes
import errno
import os
import resource
import struct
import sys

PR_SET_SECCOMP, PR_SET_CHILD_SUBREAPER, PR_SET_NO_NEW_PRIVS = 22, 36, 38
SECCOMP_MODE_FILTER = 2
LOAD_CALL_NUMBER, JUMP_IF_EQUAL, RETURN = 0x20, 0x15, 0x06
ACTIONS = {"allow": 0x7FFF0000, "errno": 0x00050000 | errno.EPERM, "kill": 0x80000000}
MACHINES = ("x86_64", "aarch64")
CALL_NUMBERS = {
    "process_vm_readv": (310, 270),
    "close_range": (436, 436),
    "openat2": (437, 437),
    "unshare": (272, 97),
    "timer_create": (222, 107),
    "seccomp": (317, 277),
    "socket": (41, 198),
    "mincore": (27, 232),
    "getpeername": (52, 205),
    "sigaltstack": (131, 132),
    "waitid": (247, 95),
}

libc = ctypes.CDLL(os.environ.get("C_LIBRARY"), use_errno=True)


def number_of(call):
    return CALL_NUMBERS[call][MACHINES.index(os.uname().machine)]


def prctl(option, first, second=0):
    if libc.prctl(option, *map(ctypes.c_ulong, (first, second, 0, 0))) != 0:
        raise OSError(ctypes.get_errno(), f"prctl {option} failed")


def subreaper():
    prctl(PR_SET_CHILD_SUBREAPER, 1)


def limit(name, value):
    resource.setrlimit(getattr(resource, f"RLIMIT_{name}"), (int(value), int(value)))


def install_with_prctl(program):
    prctl(PR_SET_NO_NEW_PRIVS, 1)
    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, ctypes.addressof(program))


def seccomp(action, *calls, install=install_with_prctl):
    steps = [(LOAD_CALL_NUMBER, 0, 0, 0)]
    for call in calls:
        steps.append((JUMP_IF_EQUAL, 0, 1, number_of(call)))
        steps.append((RETURN, 0, 0, ACTIONS[action]))
    steps.append((RETURN, 0, 0, ACTIONS["allow"]))
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
    install(ctypes.create_string_buffer(struct.pack("HP", len(steps), ctypes.addressof(code))))


if __name__ == "__main__":
    restriction, *arguments = sys.argv[1].split(":")
    globals()[restriction](*arguments)
    os.execvp(sys.argv[2], sys.argv[2:])
