"""Threads that C code ends. Each case takes the path of extensions/thread_ending.c's library."""

import ctypes
import os
import threading
import time

from _cases import run_case

# A function that is taken from the library by name goes past the runtime's hooks.
LIBC = {"hooked": ctypes.CDLL(None), "by_name": ctypes.CDLL("libc.so.6")}


def abandon_frames(path, ending, lookup):
    """Code that allocates runs after the thread has been ended from under its Python frames."""
    library, libc = ctypes.CDLL(path), LIBC[lookup]
    reader, writer = os.pipe()

    def leave():
        if ending == "exit":
            libc.pthread_exit(None)
        library.announce_and_wait(writer)

    def run():
        destructor = library.overwrite_and_allocate
        libc["__cxa_thread_atexit_impl"](destructor, None, destructor)
        if lookup == "hooked":
            library.call_with_cleanup(ctypes.CFUNCTYPE(None)(leave))
        leave()

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    if ending == "cancel":
        os.read(reader, 1)
        libc.pthread_cancel(ctypes.c_ulong(thread.ident))
    while os.path.exists(f"/proc/self/task/{thread.native_id}"):
        time.sleep(0.01)


def pending_cancel(path, name):
    was_cancelled = ctypes.CDLL(path).call_with_pending_cancel(name.encode())
    if name == "posix_spawn":
        os.wait()
    print(was_cancelled)


if __name__ == "__main__":
    run_case(globals())
