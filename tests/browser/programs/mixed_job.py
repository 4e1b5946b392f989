"""A spawned worker that holds memory and calls native code, and a parent that awaits.

The parent prints a line, and awaits until stdin is closed.
"""

import asyncio
import multiprocessing
import os
import time
import zlib


def burn(seconds, step):
    end = time.thread_time() + seconds
    while time.thread_time() < end:
        step()


def count():
    for _ in range(100_000):
        pass


def work():
    held = b"x" * 200_000_000  # holds
    block = held[:4_000_000]
    burn(0.3, lambda: zlib.compress(block))  # compresses
    burn(0.3, count)


async def rest():
    await asyncio.to_thread(os.read, 0, 1)  # awaits


async def rest_together():
    await asyncio.gather(rest(), rest())


if __name__ == "__main__":
    worker = multiprocessing.get_context("spawn").Process(target=work)
    worker.start()  # starts
    worker.join()
    print(flush=True)
    asyncio.run(rest_together())
