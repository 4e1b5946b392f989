"""Lines that use extensions/own_allocator.c. Its cases take the path of that library."""

import ctypes
import mmap
import os
import threading

import confine
from _cases import run_case

MB = 1_000_000
MAP_NORESERVE = 0x4000
MADV_FREE = 8  # A Python that was built with old headers lacks it.


def load(path, kind=ctypes.CDLL):
    library = kind(path)
    library.take.argtypes = [ctypes.c_size_t]
    for function in (library.commit_anew, library.fill, library.fill_in_thread, library.give_back):
        function.argtypes = [ctypes.c_void_p, ctypes.c_size_t]
    for function in (library.take, library.fill, library.fill_in_thread):
        function.restype = ctypes.c_void_p
    return library


def lines(path, kind):
    library, holding_gil = load(path), load(path, ctypes.PyDLL)
    library.reserve(kind == "plain", kind == "huge pages")  # at: reserve
    library.fill(library.take(60 * MB), 60 * MB)  # at: slow
    library.fill(library.take(6 * MB), 6 * MB)  # at: fast
    library.fill_in_thread(library.take(50 * MB), 50 * MB)  # at: thread
    holding_gil.fill(library.take(40 * MB), 40 * MB)  # at: gil
    holding_gil.fill_in_thread(library.take(30 * MB), 30 * MB)  # at: waiting with the gil
    block = library.take(70 * MB)
    library.commit_anew(block, 70 * MB)  # at: commit
    library.fill(block, 70 * MB)  # at: given back
    library.give_back(block, 70 * MB, False)
    library.fill(block, 50 * MB)  # at: lazily given back
    library.give_back(block, 50 * MB, True)
    library.fill(block, 20 * MB)  # at: used again


def beside_a_busy_thread(path):
    library, is_done = load(path), threading.Event()

    def churn():
        while not is_done.is_set():
            bytearray(b"x") * (40 * MB)  # at: churn

    library.reserve(False, False)
    thread = threading.Thread(target=churn)
    thread.start()
    library.fill_in_thread(library.take(100 * MB), 100 * MB)  # at: beside
    is_done.set()
    thread.join()


def forked(path):
    library = load(path)
    library.reserve(False, False)
    block = library.fill(library.take(50 * MB), 50 * MB)  # at: parent
    if os.fork() == 0:
        library.fill(library.take(30 * MB), 30 * MB)  # at: child
        library.give_back(block, 50 * MB, False)
        os._exit(0)
    os.wait()


def filtered(path, moment):
    library = load(path)
    library.reserve(False, False)  # at: unmeasured reserve
    if moment == "late":
        confine.seccomp("kill", "mincore")
    library.fill(library.take(20 * MB), 20 * MB)  # at: unmeasured pages
    with mmap.mmap(-1, 30 * MB):  # at: in full
        pass


def lazily_freed_by_python():
    for size in (MB, 80 * MB):
        for flags in (0, MAP_NORESERVE):
            memory = mmap.mmap(-1, size, mmap.MAP_PRIVATE | flags)
            memory.write(b"kept")
            memory.madvise(MADV_FREE)
            memory[4] = 1  # This takes the advice back.
            print(memory[:4])


if __name__ == "__main__":
    run_case(globals())
