"""Programs to attach to. Each prints a line when it is ready, and most end with their stdin."""

import multiprocessing
import os
import runpy
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

from _cases import fork, run_case, wait
from _truth import spin


def work_until(is_over):
    while not is_over():
        spin(0.002)


def work_until_exists(path):
    work_until(lambda: os.path.exists(path))


def before_attaching():
    spin(0.3)


def wait_for_line():
    print(flush=True)
    sys.stdin.readline()


def left(is_over):
    work_until(is_over)


def right(is_over):
    work_until(is_over)


def two_threads():
    """One is there before the profiler, and one starts after a line of input."""
    is_over = threading.Event()
    threading.Thread(target=left, args=(is_over.is_set,), name="early").start()
    wait_for_line()
    threading.Thread(target=right, args=(is_over.is_set,), name="late").start()
    sys.stdin.read()  # waits for the end
    is_over.set()


def in_fork():
    work_until_exists("over")


def in_pool(_):
    work_until_exists("over")


def in_thread_pool():
    work_until_exists("over")


def after_exec():
    work_until_exists("over")


def execute():
    while not os.path.exists("execute"):
        time.sleep(0.01)
    os.execv(sys.executable, [sys.executable, __file__, "after_exec"])


def family():
    """Its descendants work until the file `over` exists."""
    children = [fork(in_fork)]
    wait_for_line()
    shell = subprocess.Popen(["sh", "-c", '"$0" "$1" execute; exit 3', sys.executable, __file__])
    with multiprocessing.get_context("spawn").Pool(1) as pool, ThreadPoolExecutor() as threads:
        threads.submit(in_thread_pool)
        pool.map(in_pool, [None])
    assert (shell.wait(), wait(children[0])) == (3, 0)


def idle_after_work():
    """It and its two children have used time, and use next to none until they end."""
    shell = subprocess.Popen(
        ["sh", "-c", '"$0" "$1" before_attaching; echo; read _', sys.executable, __file__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    )
    (has_worked, tell), (hear, is_over) = os.pipe(), os.pipe()
    child = fork(lambda: (before_attaching(), os.write(tell, b"."), os.read(hear, 1)))
    before_attaching()
    os.read(has_worked, 1)
    shell.stdout.readline()
    wait_for_line()
    os.write(is_over, b".")
    shell.communicate()
    wait(child)


def replace_code(*names):
    """Works under each name until that file exists, in code at the address of the last."""
    model = work_until_exists.__code__
    address = None
    print(flush=True)
    for name in names:
        fields = {field: name for field in ("co_name", "co_qualname") if hasattr(model, field)}
        copies = [model.replace(**fields) for _ in range(1 if address is None else 100)]
        work_until_exists.__code__ = min(copies, key=lambda copy: id(copy) != address)
        address = id(work_until_exists.__code__)
        del copies
        work_until_exists(name)
        work_until_exists.__code__ = model


def then_run(*arguments):
    wait_for_line()
    sys.argv = list(arguments)
    runpy.run_path(arguments[0], run_name="__main__")


if __name__ == "__main__":
    run_case(globals())
