"""Each case holds known amounts at lines that a comment names, and prints them as JSON."""

import ctypes
import json
import mmap
import multiprocessing
import os
import select
import signal
import sys
import threading
import time

from _cases import fork, run_case, spawn, wait

MB = 1_000_000
kept = []


def tell(**truth):
    print(json.dumps(truth), flush=True)


def c_function(name, library=None):
    function = getattr(ctypes.CDLL(library), name)
    function.restype = ctypes.c_void_p
    return function


def touch(mapping, size):
    for offset in range(0, size, mmap.PAGESIZE):
        mapping[offset] = 1


def fill(items, size):
    """Three lines take turns, and one of them only makes garbage."""
    for index in range(0, len(items), 2):
        items[index] = bytes(size)  # at: first
        bytes(size)  # at: garbage
        items[index + 1] = bytes(size)  # at: second


def small_objects():
    items = [None] * 500_000
    fill(items, 200)
    kept.append(items)
    size = sys.getsizeof(items[0]) * len(items) // 2
    tell(first=size, second=size)


def large_blocks():
    import numpy

    kept.append(numpy.zeros(60 * MB, "u1"))  # at: array
    kept.append(bytes(70 * MB))  # at: bytes
    passing = bytes(80 * MB)  # at: passing
    del passing


def everything():
    large_blocks()
    small_objects()


def in_a_thread():
    thread = threading.Thread(target=everything)
    thread.start()
    thread.join()


def in_a_worker():
    worker = multiprocessing.get_context("spawn").Process(target=everything)
    worker.start()
    worker.join()


def beside_tracemalloc():
    import tracemalloc

    tracemalloc.stop()
    tracemalloc.start()
    small_objects()
    print(tracemalloc.get_traced_memory()[0] // (10 * MB))


def c_allocators():
    size = ctypes.c_size_t
    pointer = ctypes.c_void_p()
    malloc, realloc, free = map(c_function, ["malloc", "realloc", "free"])
    malloc(size(51 * MB))  # at: malloc
    c_function("calloc")(size(52), size(MB))  # at: calloc
    c_function("aligned_alloc")(size(64), size(53 * MB))  # at: aligned
    c_function("posix_memalign")(ctypes.byref(pointer), size(64), size(54 * MB))  # at: posix
    small = ctypes.c_void_p(malloc(size(20 * MB)))  # at: outgrown
    large = ctypes.c_void_p(realloc(small, size(55 * MB)))  # at: realloc
    if "ASAN_OPTIONS" not in os.environ:  # It would report the refusal.
        assert realloc(large, size(1 << 60)) is None
    free(ctypes.c_void_p(malloc(size(56 * MB))))  # at: freed
    for _ in range(12_500):
        malloc(size(4000))  # at: pages


def mappings():
    kept.append(mmap.mmap(-1, 4000 * MB, prot=0, flags=mmap.MAP_PRIVATE))  # at: forbidden
    sparse = mmap.mmap(-1, 1000 * MB, flags=mmap.MAP_PRIVATE)  # at: sparse
    sparse.madvise(mmap.MADV_NOHUGEPAGE)
    touch(sparse, 80 * MB)
    sparse.madvise(mmap.MADV_DONTNEED, 0, 30 * MB // mmap.PAGESIZE * mmap.PAGESIZE)
    sparse.resize(2000 * MB)
    kept.append(sparse)
    with mmap.mmap(-1, 50 * MB) as brief:  # at: brief
        touch(brief, len(brief))


def reserve():
    """As the allocator inside a library does."""
    size = ctypes.c_size_t
    map_noreserve = 0x4000
    flags = mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS | map_noreserve
    memset = c_function("memset")
    protection = mmap.PROT_READ | mmap.PROT_WRITE
    start = c_function("mmap")(None, size(1000 * MB), protection, flags, -1, size(0))  # at: reserve
    first, second = ctypes.c_void_p(start), ctypes.c_void_p(start + 500 * MB)
    memset(first, 1, size(60 * MB))  # at: one user
    memset(second, 1, size(80 * MB))  # at: another user


def heir():
    kept.clear()
    kept.append(bytes(60 * MB))  # at: child's own


def inheritance():
    kept.append(bytes(100 * MB))  # at: inherited
    wait(fork(heir))


def hold(name, megabytes):
    block = bytes(int(megabytes) * MB)  # at: worker
    os.mkdir(name)
    while not os.path.exists("enough"):
        time.sleep(0.01)
    del block


def overlapping_workers():
    """The largest worker is alone, and two smaller ones together hold more."""
    os.mkdir("enough")
    wait(spawn("hold", "alone", "100"))
    os.rmdir("enough")
    workers = [spawn("hold", name, "70") for name in ("one", "other")]
    while not (os.path.exists("one") and os.path.exists("other")):
        time.sleep(0.01)
    os.mkdir("enough")
    for worker in workers:
        wait(worker)


def doomed():
    kept.append(b"x" * (90 * MB))  # at: doomed
    print(os.getpid(), flush=True)
    signal.pause()


def killed_workers():
    print(wait(spawn("doomed")), wait(spawn("crash")))


def crash():
    os.abort()


def leak_and_cache():
    """Goes by the clock, so that a stall changes nothing of the shape."""
    cache, result = {}, []
    kept.append(cache)
    start = time.monotonic()
    for step in range(120):
        time.sleep(max(0, start + step * 0.015 - time.monotonic()))
        kept.append(bytes(MB))  # at: leak
        cache[step % 50] = bytes(MB)  # at: cache
        result.append(bytes(MB))  # at: result


def sharing_workers():
    shared = b"x" * (100 * MB)
    reader, writer = os.pipe()

    def own_some():
        os.close(writer)
        kept.append(b"y" * (20 * MB))
        print(flush=True)
        os.read(reader, 1)

    workers = [fork(own_some) for _ in range(3)]
    sys.stdin.readline()
    os.close(writer)
    for worker in workers:
        wait(worker)
    del shared


def copy_in_place(path):
    with open(path, "rb") as file:
        mapping = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)
    end = time.monotonic() + 1
    while time.monotonic() < end:
        sum(mapping[:: mmap.PAGESIZE])
        time.sleep(0.02)
    touch(mapping, len(mapping))
    while not select.select([sys.stdin], [], [], 0.02)[0]:
        sum(mapping[:: mmap.PAGESIZE])


def copying_workers(path):
    print(flush=True)
    for worker in [spawn("copy_in_place", path) for _ in range(3)]:
        wait(worker)


def spike():
    len(b"x" * (100 * MB))


def reused_code():
    for index in range(40):
        name = "even" if index % 2 == 0 else "odd"
        exec(compile(f"kept.append(bytes({1 + index % 2} * 2 * MB))", name, "exec"))


def labelled():
    import profpython

    for name, megabytes in [("small", 10), ("large", 30)]:
        with profpython.label(name):
            kept.append(bytes(megabytes * MB))  # at: labelled


if __name__ == "__main__":
    run_case(globals())
