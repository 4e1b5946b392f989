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
CALL_NUMBERS = {
    "x86_64": {"process_vm_readv": 310, "close_range": 436, "unshare": 272, "timer_create": 222},
    "aarch64": {"process_vm_readv": 270, "close_range": 436, "unshare": 97, "timer_create": 107},
}


def prctl(option, first, second=0):
    libc = ctypes.CDLL(None, use_errno=True)
    if libc.prctl(option, *map(ctypes.c_ulong, (first, second, 0, 0))) != 0:
        raise OSError(ctypes.get_errno(), f"prctl {option} failed")


def subreaper():
    prctl(PR_SET_CHILD_SUBREAPER, 1)


def limit(name, value):
    resource.setrlimit(getattr(resource, f"RLIMIT_{name}"), (int(value), int(value)))


def seccomp(action, *calls):
    steps = [(LOAD_CALL_NUMBER, 0, 0, 0)]
    for call in calls:
        steps.append((JUMP_IF_EQUAL, 0, 1, CALL_NUMBERS[os.uname().machine][call]))
        steps.append((RETURN, 0, 0, ACTIONS[action]))
    steps.append((RETURN, 0, 0, ACTIONS["allow"]))
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
    header = ctypes.create_string_buffer(struct.pack("HP", len(steps), ctypes.addressof(code)))
    prctl(PR_SET_NO_NEW_PRIVS, 1)
    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, ctypes.addressof(header))


if __name__ == "__main__":
    restriction, *arguments = sys.argv[1].split(":")
    globals()[restriction](*arguments)
    os.execvp(sys.argv[2], sys.argv[2:])
