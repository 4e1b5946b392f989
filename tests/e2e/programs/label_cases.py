"""Work under labels. Each piece is logged under its label's name."""

import asyncio
import multiprocessing
import subprocess
import sys
import threading
import time

import _truth
import profpython
from _cases import run_case
from profpython import label

PIECE_S = 0.15


def work(*names):
    """Runs in a function that is named after the labels, such as `under_outer_inner`."""
    function = "_".join(["under", *names])
    exec(f"def {function}():\n    burn({PIECE_S}, {names})\n{function}()", {"burn": _truth.burn})


def nested():
    with label("outer"):
        work("outer")
        with label("inner"), label("outer"):
            work("outer", "inner")
    work()


def threads():
    def run(name):
        with label(name):
            work(name)

    with label("main"):
        others = [threading.Thread(target=run, args=(name,)) for name in ("one", "two")]
    for thread in others:
        thread.start()
    work()
    for thread in others:
        thread.join()


def tasks():
    async def run(name, turns):
        with label(name):
            for _ in range(turns):
                work(name)
                await asyncio.sleep(0)

    async def main():
        await asyncio.gather(run("short", 2), run("long", 3))

    asyncio.run(main())


def naps(seconds=None):
    """A thread and a task wait, for that long or else until stdin is closed."""

    def nap():
        with label("nap"):
            time.sleep(float(seconds)) if seconds else sys.stdin.read()

    @label("napper")
    async def wait_for(future):
        await future

    async def main():
        await asyncio.create_task(wait_for(asyncio.get_running_loop().run_in_executor(None, nap)))

    print(flush=True)
    asyncio.run(main())


def decorators():
    @label("plain")
    def plain():
        work("plain")

    @label("generator")
    def generator():
        work("generator")
        yield

    plain()
    for _ in generator():
        work()


def child(*names):
    with label("own"):
        work("own", *names)
    work(*names)


def children(method):
    for name in ("first", "second"):
        with label(name):
            if method == "subprocess":
                subprocess.run([sys.executable, __file__, "child", name], check=True)
            else:
                process = multiprocessing.get_context(method).Process(target=child, args=(name,))
                process.start()
                process.join()


def joblib_tasks():
    from joblib import Parallel, delayed

    jobs = [label(name)(lambda name=name: work(name)) for name in ("first", "second")]
    Parallel(2)(delayed(job)() for job in jobs * 2)


def allocations():
    with label("small"):
        bytearray(10_000_000)
    with label("large"):
        bytearray(50_000_000)
    profpython.pause()
    with label("paused"):
        bytearray(50_000_000)


def endless_names():
    for number in range(270_000):
        with label(str(number)):
            pass
    with label("one more"):
        work("beyond")


def state():
    with label("x"):
        profpython.pause()
        profpython.resume()
    print(profpython.active(), label("x"), label("x")(len)("abc"))


if __name__ == "__main__":
    run_case(globals())
