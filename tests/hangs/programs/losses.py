"""Programs that lose a worker. A comment names the cases whose story must give its line."""

import ctypes
import multiprocessing
import os
import signal
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from staging import run, start_process


def leave(number=1):
    if number == 1:
        os._exit(3)  # pool_exit executor_exit joblib_exit process_exit


def leave_quietly(number):
    if number == 1:
        os._exit(0)  # pool_exit_0


def kill_itself(number=1):
    if number == 1:
        os.kill(os.getpid(), signal.SIGKILL)  # pool_kill spawn_kill forkserver_kill executor_kill


def terminate_itself(number):
    if number == 1:
        signal.raise_signal(signal.SIGTERM)  # pool_terminate


def abort(number):
    if number == 1:
        os.abort()  # pool_abort


def crash(number):
    if number == 1:
        ctypes.string_at(0)  # pool_crash


def raise_exit(number):
    if number == 1:
        sys.exit(2)


def await_signal(number):
    if number == 1:
        Path("victim.part").write_text(str(os.getpid()))
        os.rename("victim.part", "victim")
        time.sleep(3600)  # pool_outside executor_outside


def in_pool(task, method="fork"):
    with multiprocessing.get_context(method).Pool(2) as pool:
        pool.map(task, range(4), chunksize=1)  # pool_exit pool_kill pool_crash pool_outside


def in_executor(task):
    with ProcessPoolExecutor(2) as pool:
        list(pool.map(task, range(4)))


def pool_exit():
    in_pool(leave)


def pool_exit_0():
    in_pool(leave_quietly)


def pool_kill():
    in_pool(kill_itself)


def spawn_kill():
    in_pool(kill_itself, "spawn")


def forkserver_kill():
    in_pool(kill_itself, "forkserver")


def pool_terminate():
    in_pool(terminate_itself)


def pool_abort():
    in_pool(abort)


def pool_crash():
    in_pool(crash)


def pool_system_exit():
    in_pool(raise_exit)


def pool_outside():
    in_pool(await_signal)


def executor_exit():
    in_executor(leave)


def executor_kill():
    in_executor(kill_itself)


def executor_crash():
    in_executor(crash)


def executor_outside():
    in_executor(await_signal)


def joblib_exit():
    import joblib

    joblib.Parallel(2)(joblib.delayed(leave)(number) for number in range(4))


def process_exit():
    results = multiprocessing.Queue()
    start_process(leave)
    results.get()  # process_exit


if __name__ == "__main__":
    run(globals())
