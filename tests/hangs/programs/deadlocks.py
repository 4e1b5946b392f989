"""Programs that hang. A comment names the cases whose story must give its line."""

import fcntl
import multiprocessing
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing.pool import ThreadPool
from queue import Queue

from staging import heartbeat, run, start_process, start_thread

FORK = multiprocessing.get_context("fork")
POOLS = []
FLOOD = "import sys; sys.stdout.write('x' * 10_000_000)"


def take_both(first, second, barrier):
    with first:  # two_threads two_rlocks three_threads two_processes two_spawned
        barrier.wait()
        with second:  # two_threads two_rlocks three_threads two_processes two_spawned
            pass


def ring(start, locks, barrier):
    members = [start(take_both, locks[i - 1], lock, barrier) for i, lock in enumerate(locks)]
    for member in members:
        member.join()


def two_threads():
    ring(start_thread, [threading.Lock(), threading.Lock()], threading.Barrier(2))


def two_rlocks():
    ring(start_thread, [threading.RLock(), threading.RLock()], threading.Barrier(2))


def three_threads():
    ring(start_thread, [threading.Lock() for _ in range(3)], threading.Barrier(3))


def ring_of_processes(method):
    context = multiprocessing.get_context(method)
    locks = [context.Lock(), context.Lock()]
    ring(lambda *call: start_process(*call, method=method), locks, context.Barrier(2))


def two_processes():
    ring_of_processes("fork")


def two_spawned():
    ring_of_processes("spawn")


def take(lock):
    lock.acquire()  # through_a_helper


def with_the_main_thread():
    first, second, barrier = threading.Lock(), threading.Lock(), threading.Barrier(2)
    start_thread(take_both, second, first, barrier)
    take_both(first, second, barrier)  # with_the_main_thread


def take_in_turn(first, second, barrier):
    take(first)
    barrier.wait()
    take(second)  # through_a_helper


def through_a_helper():
    first, second, barrier = threading.Lock(), threading.Lock(), threading.Barrier(2)
    start_thread(take_in_turn, first, second, barrier)
    start_thread(take_in_turn, second, first, barrier).join()


def lock_files(lock, first, second, barrier):
    with open(first, "w") as one, open(second, "w") as other:
        lock(one, fcntl.LOCK_EX)
        barrier.wait()
        lock(other, fcntl.LOCK_EX)  # two_file_locks


def two_file_locks():
    barrier = FORK.Barrier(2)
    start_process(lock_files, fcntl.flock, "a.lock", "b.lock", barrier, method="fork")
    start_process(lock_files, fcntl.flock, "b.lock", "a.lock", barrier, method="fork").join()


def own_lock():
    lock = threading.Lock()
    with lock:  # own_lock
        lock.acquire()  # own_lock


def join_under_lock():
    lock = threading.Lock()
    with lock:
        start_thread(take, lock).join()  # join_under_lock


def result_under_lock():
    lock = threading.Lock()
    with ThreadPoolExecutor(2) as pool, lock:
        pool.submit(take, lock).result()  # result_under_lock


def put_much(queue):
    queue.put(b"x" * 10_000_000)


def join_and_get(method, count):
    queue = multiprocessing.get_context(method).Queue()
    producers = [start_process(put_much, queue, method=method) for _ in range(count)]
    start_process(heartbeat, method="fork")
    for producer in producers:
        producer.join()  # join_before_get join_before_get_spawn join_before_get_forkserver
    queue.get()


def join_before_get():
    join_and_get("fork", 3)


def join_before_get_spawn():
    join_and_get("spawn", 1)


def join_before_get_forkserver():
    join_and_get("forkserver", 1)


def join_beside_a_pool():
    with FORK.Pool(2) as pool:
        pool.map(abs, range(4))
        join_and_get("fork", 1)  # join_beside_a_pool


def send_much(connection):
    connection.send(b"x" * 10_000_000)  # join_before_recv


def join_before_recv():
    ours, theirs = FORK.Pipe()
    start_process(send_much, theirs, method="fork").join()  # join_before_recv
    ours.recv()


def wait_and_read(command):
    child = subprocess.Popen(command, stdout=subprocess.PIPE)
    child.wait()  # full_pipe full_pipe_of_a_command full_pipe_of_a_shell full_pipe_in_a_thread
    child.stdout.read()


def full_pipe():
    wait_and_read([sys.executable, "-c", FLOOD])


def full_pipe_of_a_command():
    wait_and_read(["seq", "10000000"])


def full_pipe_of_a_shell():
    wait_and_read(["sh", "-c", "seq 10000000; true"])


def full_pipe_in_a_thread():
    start_thread(wait_and_read, [sys.executable, "-c", FLOOD])
    heartbeat()


def full_stderr():
    command = [sys.executable, "-c", FLOOD.replace("stdout", "stderr")]
    child = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    child.stdout.read()  # full_stderr


def both_pipes_full():
    child = subprocess.Popen(["cat"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    child.stdin.write(b"x" * 10_000_000)  # both_pipes_full


def hold(lock, held):
    with lock:
        held.set()
        heartbeat()


def enter(lock):
    with lock:  # held_across_fork holder_killed holder_exited
        pass


def held_across_fork():
    lock, held = threading.Lock(), threading.Event()
    start_thread(hold, lock, held, name="holder")
    held.wait()
    start_process(enter, lock, method="fork").join()


def die_holding(lock):
    with lock:  # holder_killed
        os.kill(os.getpid(), signal.SIGKILL)


def holder_killed():
    lock = FORK.Lock()
    start_process(die_holding, lock, method="fork").join()
    start_process(enter, lock, method="fork").join()


def holder_exited():
    lock = FORK.Lock()
    start_process(take, lock, method="fork").join()
    enter(lock)


def wait_for_inner(pool, barrier):
    barrier.wait()
    return pool.submit(abs, 1).result()  # same_pool


def same_pool():
    pool, barrier = ThreadPoolExecutor(2), threading.Barrier(2)
    for future in [pool.submit(wait_for_inner, pool, barrier) for _ in range(2)]:
        future.result()


def same_thread_pool():
    pool = ThreadPool(1)

    def outer():
        return pool.apply(abs, [1])  # same_thread_pool

    pool.apply(outer)


def submit_from_worker():
    return POOLS[0].submit(abs, 1).result()  # same_process_pool


def same_process_pool():
    POOLS.append(ProcessPoolExecutor(1, FORK))
    POOLS[0].submit(submit_from_worker).result()


def tasks_wait_for_each_other():
    pool, futures, submitted = ThreadPoolExecutor(4), [], threading.Event()

    def wait_for(other):
        submitted.wait()
        return futures[other].result()  # tasks_wait_for_each_other

    futures += [pool.submit(wait_for, 1), pool.submit(wait_for, 0)]
    submitted.set()
    futures[0].result()


def put_many(queue):
    for number in range(9):
        queue.put(number)  # small_queue small_thread_queue


def small_queue():
    start_process(put_many, FORK.Queue(2), method="fork").join()  # small_queue


def small_thread_queue():
    start_thread(put_many, Queue(2)).join()  # small_thread_queue


def open_stdin():
    child = subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE)
    child.wait()  # open_stdin


if __name__ == "__main__":
    run(globals())
