"""Calls into the `unruly` extension, which lies in UNRULY_FOLDER with its plugins."""

import multiprocessing
import os
import shutil
import sys
import threading
import time

from _cases import fork, run_case, wait
from _truth import burn, piece_s, record

sys.path.insert(0, os.environ["UNRULY_FOLDER"])
import unruly

SECONDS = piece_s(0.3)


def plugin(name):
    return os.path.join(os.environ["UNRULY_FOLDER"], f"lib{name}.so")


def in_python():
    burn(SECONDS)


def in_native():
    start = time.thread_time()
    unruly.compute(SECONDS)
    record("in_native", time.thread_time() - start)


def middle():
    unruly.call_back(in_python)
    sorted([0], key=lambda _: unruly.call_back(in_native))


def steps():
    yield unruly.call_back(middle)


def interleaved():
    unruly.call_back(lambda: list(steps()))


def interleaved_in_thread():
    thread = threading.Thread(target=interleaved)
    thread.start()
    thread.join()


def interleaved_in_worker(method):
    worker = multiprocessing.get_context(method).Process(target=interleaved)
    worker.start()
    worker.join()


def deep(depth="400"):
    if depth == "0":
        return in_native()
    return unruly.call_back(lambda: deep(str(int(depth) - 1)))


def nap():
    unruly.nap(2 * SECONDS)


def first_plugin():
    unruly.use_plugin(SECONDS, plugin("first"), "first_work")


def other_plugin():
    unruly.use_plugin(SECONDS, plugin("other"), "other_work")


def plugins():
    first_plugin()
    other_plugin()
    first_plugin()


def replaced_plugin():
    import ctypes

    path = os.path.abspath("libreplaced.so")
    ctypes.CDLL(shutil.copy(plugin("first"), path))
    os.replace(shutil.copy(plugin("other"), "new"), path)
    unruly.call_back(lambda: unruly.use_plugin(SECONDS, path, "first_work"))


def misbehave(name):
    getattr(unruly, name)(SECONDS / 2, plugin("first"))


def misbehave_everywhere(name):
    child = fork(misbehave, name)
    threads = [threading.Thread(target=misbehave, args=[name]) for _ in range(2)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    print(wait(child))


def timed(name, function, *arguments):
    start = time.process_time()
    function(*arguments)
    record(name, time.process_time() - start)


def delegates():
    unruly.delegate(2 * SECONDS)  # delegating line


def shares():
    unruly.share(4 * SECONDS)  # sharing line


def pools():
    timed("delegates", delegates)
    timed("shares", shares)


def pools_in_worker():
    wait(fork(pools))


def nobody_waits():
    start = time.process_time()
    unruly.leave_running(SECONDS)
    while time.process_time() - start < SECONDS:
        time.sleep(0.2)
    record("left_running", time.process_time() - start)


if __name__ == "__main__":
    run_case(globals())
