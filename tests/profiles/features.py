"""The program of the saved profiles that hold every kind of record.

profpython --prof-memory --prof-native features.py
"""

import asyncio
import multiprocessing
import os
import signal
import zlib

import profpython

kept = []


async def fetch():
    await asyncio.sleep(0.3)


def compress():
    kept.append(b"words " * 10_000_000)
    zlib.compress(kept[0])
    os.kill(os.getpid(), signal.SIGKILL)


if __name__ == "__main__":
    with profpython.label("pack"):
        worker = multiprocessing.get_context("forkserver").Process(target=compress)
        worker.start()
        worker.join()
    profpython.pause()
    sum(range(10_000_000))
    profpython.resume()
    asyncio.run(fetch())
