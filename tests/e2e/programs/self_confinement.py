"""Programs that confine themselves once they are running, and then work."""

import ctypes
import mmap
import os
import struct
import time
from concurrent.futures import ThreadPoolExecutor

import confine
from _cases import run_case
from _truth import hot_spot

libc = confine.libc
NEW_USER, NEW_NET = 0x10000000, 0x40000000
NOBODY = 65534


def keep_a_capability():
    pr_set_keepcaps, version_3, cap_setgid, cap_dac_override = 8, 0x20080522, 1 << 6, 1 << 1
    confine.prctl(pr_set_keepcaps, 1)
    os.setuid(NOBODY)
    kept = cap_setgid | cap_dac_override
    assert (
        libc.capset(struct.pack("II", version_3, 0), struct.pack("6I", kept, kept, 0, 0, 0, 0)) == 0
    )
    os.setgid(NOBODY)
    hot_spot()


def small_signal_stack():
    size = 2048
    memory = mmap.mmap(-1, 2 * mmap.PAGESIZE)
    guard = ctypes.addressof(ctypes.c_char.from_buffer(memory))
    libc.mprotect(ctypes.c_void_p(guard), mmap.PAGESIZE, 0)
    libc.sigaltstack(struct.pack("PiN", guard + mmap.PAGESIZE, 0, size), None)
    hot_spot()
    os._exit(0)


def late_filter():
    confine.seccomp("kill", "process_vm_readv", "timer_create")
    hot_spot()


def late_filter_by_number():
    """As libseccomp installs one for root, who need not give up new privileges first."""
    confine.seccomp("kill", "process_vm_readv", "timer_create", install=install_by_number)
    hot_spot()


def late_filter_and_pool():
    def confine_the_worker():
        time.sleep(0.01)
        confine.seccomp("kill", "sigaltstack")

    with ThreadPoolExecutor(1) as pool:
        print(pool.submit(confine_the_worker).result())


def install_by_number(program):
    set_mode_filter = 1
    assert libc.syscall(confine.number_of("seccomp"), set_mode_filter, 0, program) == 0


def new_network(unshare=libc.unshare):
    if pid := os.fork():
        os.waitpid(pid, 0)
    else:
        print(unshare(NEW_USER | NEW_NET))
        hot_spot()


def new_network_by_number():
    new_network(lambda flags: libc.syscall(confine.number_of("unshare"), flags))


run_case(globals())
