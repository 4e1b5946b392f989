"""A job with something of everything that an export can carry.

It prints a line once it has started all of its processes, and they go on until stdin is closed.
"""

import asyncio
import gc
import hashlib
import multiprocessing
import os
import subprocess
import threading
import time

import profpython

HELD = []


def spin(seconds, work=lambda: None):
    end = time.thread_time() + seconds
    while time.thread_time() < end:
        for _ in range(2000):
            pass
        work()


def recurse(depth):
    return recurse(depth - 1) if depth else spin(0.1)


def digest():
    block = bytes(1 << 20)
    spin(0.1, lambda: hashlib.sha256(block).digest())


def hold():
    HELD.append(bytearray(b"x") * (60 << 20))
    brief = bytearray(b"x") * (30 << 20)
    os.read(0, 1)
    return len(brief)


def work():
    with profpython.label("worker"):
        recurse(3)
        digest()
    hold()


def oddly_named():
    spin(0.1)


oddly_named.__code__ = oddly_named.__code__.replace(
    co_filename="odd;\udcff\n.py",
    **{
        name: 'odd "名前"; </script>\x1b[2J'
        for name in ("co_name", "co_qualname")
        if hasattr(oddly_named.__code__, name)
    },
)


async def nap():
    await asyncio.to_thread(os.read, 0, 1)


async def nap_twice():
    await asyncio.gather(nap(), nap())


def main():
    workers = [multiprocessing.get_context(way).Process(target=work) for way in ("fork", "spawn")]
    for worker in workers:
        worker.start()
    thread = threading.Thread(target=spin, args=(0.1,))
    thread.start()
    with profpython.label("outer"):
        spin(0.1, gc.collect)
        with profpython.label("inner"):
            oddly_named()
    script = "i=0; while [ $i -lt 150000 ]; do i=$((i+1)); done; echo; read line"
    with subprocess.Popen(["sh", "-c", script]):
        asyncio.run(nap_twice())
    for helper in (thread, *workers):
        helper.join()


if __name__ == "__main__":
    main()
