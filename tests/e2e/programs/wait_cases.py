"""Programs that wait in known ways, and print how long each kind of wait took."""

import collections
import contextlib
import ctypes
import json
import multiprocessing
import os
import queue
import select
import socket
import struct
import sys
import threading
import time

from _cases import run_case

SHORT_S = 0.002
taken_s = collections.Counter()


def work(seconds):
    end = time.thread_time() + seconds
    while time.thread_time() < end:
        sum(range(2000))


def timed(function, *arguments):
    """Notes the function's time off the CPU."""
    start = time.perf_counter() - time.thread_time()
    function(*arguments)
    taken_s[function.__name__] += time.perf_counter() - time.thread_time() - start


def in_sleep(seconds):
    time.sleep(seconds)


def in_lock(seconds):
    lock = threading.Lock()
    lock.acquire()
    lock.acquire(timeout=seconds)


def in_queue(seconds):
    with contextlib.suppress(queue.Empty):
        queue.Queue().get(timeout=seconds)


def in_semaphore(seconds, semaphore=multiprocessing.get_context("fork").Semaphore(0)):  # noqa: B008
    semaphore.acquire(timeout=seconds)


def in_select(seconds):
    select.select([], [], [], seconds)


def in_epoll(seconds):
    with select.epoll() as poller:
        poller.poll(seconds)


def in_socket(seconds):
    near, far = socket.socketpair()
    with near, far:
        near.settimeout(seconds)
        with contextlib.suppress(TimeoutError):
            near.recv(1)


def in_long_sleep(seconds):
    time.sleep(seconds)


def past_the_hooks(seconds, libc=ctypes.CDLL(None)):  # noqa: B008
    """This function calls the C library's own clock_nanosleep from inside that library."""
    libc.thrd_sleep(struct.pack("ll", *divmod(round(seconds * 1e9), 10**9)), None)


SHORT_WAITS = (in_sleep, in_lock, in_queue, in_semaphore, in_select, in_epoll, in_socket)


def short_waits(laps, work_s, thread_count=0):
    """Each short wait follows heavy work, and a long one follows them all."""

    def run():
        for _ in range(int(laps)):
            for wait in SHORT_WAITS:
                work(float(work_s))
                timed(wait, SHORT_S)
            timed(in_long_sleep, 0.05)

    if int(thread_count):
        thread = threading.Thread(target=run)
        thread.start()
        thread.join()
    else:
        run()
    print(json.dumps(taken_s))


def hidden_waits():
    for _ in range(30):
        work(0.1)
        timed(past_the_hooks, 0.025)
        work(0.1)
        timed(in_long_sleep, 0.05)
    print(json.dumps(taken_s))


def stopped():
    """Works until a line arrives, and a while longer."""
    print("working", flush=True)
    while not select.select([sys.stdin], [], [], 0)[0]:
        work(0.02)
    work(0.3)


def contend_as_nobody(work_s):
    os.setgid(65534)
    os.setuid(65534)
    barrier = threading.Barrier(3)

    def contender():
        barrier.wait()
        work(float(work_s))

    threads = [threading.Thread(target=contender) for _ in range(3)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()


def call_then_start_thread(library, function):
    """A new thread needs the profiler's lock, which the call must not have left held."""
    thread = threading.Thread(target=print, args=(ctypes.CDLL(library)[function](),))
    thread.start()
    thread.join()


def reads_between_sleeps():
    """The reads only work, and take about as long as the sleeps."""
    buffer = bytearray(4 << 20)
    with open("/dev/zero", "rb", buffering=0) as zeros:
        for _ in range(5000):
            timed(in_read, zeros, buffer)
            timed(in_sleep, 0.0002)
    print(json.dumps(taken_s))


def in_read(file, buffer):
    file.readinto(buffer)


def first_piece():
    work(0.0006)


def second_piece():
    work(0.0012)


def both_pieces():
    for piece in (first_piece, second_piece):
        start = time.thread_time()
        piece()
        taken_s[piece.__name__] += time.thread_time() - start


def periodic(period_s, laps):
    """Wakes at fixed times, just after one of the kernel's ticks."""
    for _ in range(int(laps)):
        time.sleep(float(period_s) - (time.monotonic() - 0.0003) % float(period_s))
        both_pieces()
    print(json.dumps(taken_s))


def periodic_threads(thread_count):
    """Each thread works four times, and they take turns every 4 ms."""
    count = int(thread_count)
    begin = time.monotonic() // 1 + 2.0003

    def serve(turn):
        for lap in range(4):
            time.sleep(max(0, begin + 0.004 * (lap * count + turn) - time.monotonic()))
            both_pieces()

    threading.stack_size(256 * 1024)
    threads = [threading.Thread(target=serve, args=(turn,)) for turn in range(count)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    print(json.dumps(taken_s))


run_case(globals())
