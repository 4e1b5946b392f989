"""Programs that wait for a long time, and are not stuck. Each goes on until it is ended."""

import contextlib
import fcntl
import multiprocessing
import os
import queue
import signal
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import Future, ProcessPoolExecutor, ThreadPoolExecutor

from staging import heartbeat, run, start_process, start_thread

FORK = multiprocessing.get_context("fork")
LONG_S = 3600
FLOOD = [sys.executable, "-c", "while True: print('x' * 1000)"]


def ready():
    print("ready", flush=True)


def for_ever():
    ready()
    threading.Event().wait()


def long_sleep():
    ready()
    time.sleep(LONG_S)


def reads_input():
    ready()
    input()


def idle_pool():
    with FORK.Pool(3) as pool:
        pool.map(abs, range(9))
        for_ever()


def idle_executors():
    with ProcessPoolExecutor(2) as processes, ThreadPoolExecutor(2) as threads:
        list(processes.map(abs, threads.map(abs, range(9))))
        reads_input()


def long_task(_=None):
    ready()
    time.sleep(LONG_S)


def busy_pool():
    with FORK.Pool(3) as pool:
        pool.map(long_task, range(2))


def busy_executor():
    with ProcessPoolExecutor(2) as pool:
        list(pool.map(long_task, range(2)))


def busy_process():
    start_process(long_task, method="spawn").join()


def terminated_workers():
    started = FORK.Barrier(3)
    with FORK.Pool(2, started.wait) as pool:
        pool.map_async(time.sleep, [LONG_S] * 2, chunksize=1)
        started.wait()
        time.sleep(0.3)
    for end in ("terminate", "kill"):
        process = start_process(heartbeat, method="fork")
        time.sleep(0.3)
        getattr(process, end)()
        process.join()
    for_ever()


def recycled_workers():
    with FORK.Pool(2, maxtasksperchild=1) as pool:
        pool.map(abs, range(6), chunksize=1)
        pool.apply(long_task)


def raw_fork():
    if os.fork() == 0:
        os._exit(3)
    os.wait()
    for_ever()


def no_clients():
    with socket.create_server(("127.0.0.1", 0)) as server:
        workers = [start_process(server.accept, method="fork") for _ in range(2)]
        ready()
        workers[0].join()


def idle_threads():
    jobs = queue.Queue()
    workers = [start_thread(jobs.get) for _ in range(2)]
    ready()
    workers[0].join()


def idle_processes():
    jobs = FORK.Queue()
    for _ in range(2):
        start_process(jobs.get, method="fork")
    long_sleep()


def joins_idle_process():
    worker = start_process(FORK.Queue().get, method="fork")
    ready()
    worker.join()


def simple_queue():
    ready()
    queue.SimpleQueue().get()


def thread_back_pressure():
    items = queue.Queue(4)
    start_thread(consume_slowly, items)
    start_thread(produce, items).join()


def take_with_timeout(first, second, barrier, timeout_s):
    with first:
        barrier.wait()
        ready()
        second.acquire(timeout=timeout_s)


def cycle_with_timeout():
    first, second, barrier = threading.Lock(), threading.Lock(), threading.Barrier(2)
    start_thread(take_with_timeout, first, second, barrier, -1)
    take_with_timeout(second, first, barrier, LONG_S)


def hold(lock, action):
    with lock:
        ready()
        action()


def spin():
    while True:
        pass


def sleeping_holder():
    lock = threading.Lock()
    start_thread(hold, lock, long_sleep)
    start_thread(hold, lock, long_sleep).join()


def working_holder():
    lock = FORK.Lock()
    start_process(hold, lock, spin, method="fork")
    start_process(hold, lock, spin, method="fork").join()


def hold_file():
    with open("a.lock", "w") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        long_sleep()


def held_file_lock():
    start_process(hold_file, method="fork")
    start_process(hold_file, method="fork").join()


def release_later(lock):
    time.sleep(LONG_S)
    lock.release()


def lock_as_signal():
    lock = threading.Lock()
    lock.acquire()
    start_thread(release_later, lock)
    ready()
    lock.acquire()


def lock_and_timer():
    lock = threading.Lock()
    lock.acquire()
    timer = threading.Timer(LONG_S, lock.release)
    timer.daemon = True
    timer.start()
    ready()
    lock.acquire()


def produce(items):
    ready()
    while True:
        items.put(b"x" * 100_000)


def take_item(items):
    return items.get()


def consume_slowly(items):
    while True:
        time.sleep(LONG_S)
        take_item(items)


def back_pressure():
    items = FORK.Queue(4)
    start_process(consume_slowly, items, method="fork")
    start_process(produce, items, method="fork").join()


def put_once(items):
    items.put(b"x" * 10_000_000)
    ready()


def late_reader_thread():
    items = FORK.Queue()
    producer = start_process(put_once, items, method="fork")
    start_thread(consume_slowly, items)
    producer.join()


def late_reader():
    items = FORK.Queue()
    start_process(put_once, items, method="fork")
    consume_slowly(items)


def join_with_timeout():
    items = FORK.Queue()
    start_process(put_once, items, method="fork").join(LONG_S)


def log_slowly(stream):
    for _ in stream:
        time.sleep(LONG_S)


def slow_logger():
    child = subprocess.Popen(FLOOD, stdout=subprocess.PIPE)
    start_thread(log_slowly, child.stdout)
    ready()
    child.wait()


def shell_pipeline():
    source = subprocess.Popen(["seq", "10000000"], stdout=subprocess.PIPE)
    subprocess.Popen(["sleep", str(LONG_S)], stdin=source.stdout)
    ready()
    source.wait()


def wait_with_timeout():
    child = subprocess.Popen(FLOOD, stdout=subprocess.PIPE)
    ready()
    child.wait(LONG_S)


def quiet_child():
    ready()
    subprocess.run(["sleep", str(LONG_S)], capture_output=True)


def echo(connection):
    with contextlib.suppress(EOFError):
        while True:
            connection.send(connection.recv())


def stopped_process():
    ours, theirs = FORK.Pipe()
    child = start_process(echo, theirs, method="fork")
    time.sleep(0.5)
    os.kill(child.pid, signal.SIGSTOP)
    try:
        os.waitid(os.P_PID, child.pid, os.WSTOPPED)
        ours.send(1)
        ready()
        ours.recv()
    finally:
        os.kill(child.pid, signal.SIGCONT)


def two_pools():
    inner, outer = ThreadPoolExecutor(1), ThreadPoolExecutor(1)
    outer.submit(lambda: inner.submit(long_task).result()).result()


def spare_worker():
    pool = ThreadPoolExecutor(2)
    pool.submit(lambda: pool.submit(long_task).result()).result()


def threads_feed_processes():
    processes, threads = ProcessPoolExecutor(1, FORK), ThreadPoolExecutor(1)
    processes.submit(abs, 1).result()
    threads.submit(lambda: processes.submit(long_task).result()).result()


def future_by_hand():
    answer = Future()
    ThreadPoolExecutor(1).submit(answer.result)
    long_sleep()
    answer.set_result(1)


if __name__ == "__main__":
    run(globals())
