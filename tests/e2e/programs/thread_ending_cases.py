"""Threads that C code ends. Each case takes the path of extensions/thread_ending.c's library."""

import ctypes
import os
import threading
import time

from _cases import run_case

libc = ctypes.CDLL("libc.so.6")


def abandon_frames(path, ending):
    """Code that allocates runs after the thread has been ended from under its Python frames."""
    library = ctypes.CDLL(path)
    reader, writer = os.pipe()

    def leave():
        if ending != "pthread_cancel":
            libc[ending](None)
        library.announce_and_wait(writer)

    def run():
        destructor = library.overwrite_and_allocate
        libc["__cxa_thread_atexit_impl"](destructor, None, destructor)
        library.call_with_cleanup(ctypes.CFUNCTYPE(None)(leave))

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    if ending == "pthread_cancel":
        os.read(reader, 1)
        libc.pthread_cancel(ctypes.c_ulong(thread.ident))
    while os.path.exists(f"/proc/self/task/{thread.native_id}"):
        time.sleep(0.01)


def c11_thread(path):
    kept = []

    @ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p)
    def run(_):
        kept.append(bytes(30_000_000))  # at: c11
        return -7

    print(ctypes.CDLL(path).run_c11_thread(run))


def pending_cancel(path, name):
    was_cancelled = ctypes.CDLL(path).call_with_pending_cancel(name.encode())
    if name == "posix_spawn":
        os.wait()
    print(was_cancelled)


if __name__ == "__main__":
    run_case(globals())
