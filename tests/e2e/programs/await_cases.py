"""asyncio programs that print how long their tasks were suspended, by a line's comment."""

import asyncio
import collections
import concurrent.futures
import contextlib
import json
import multiprocessing
import sys
import time

from _cases import run_case
from _truth import burn

suspended = collections.Counter()


@contextlib.contextmanager
def timed(name):
    start = time.monotonic()
    yield
    suspended[name] += time.monotonic() - start


async def fetch(seconds):
    with timed("fetch"):
        await asyncio.sleep(seconds)  # fetch


async def load(seconds):
    await fetch(seconds)


async def stream():
    with timed("stream"):
        await asyncio.sleep(0.4)  # stream
    yield


async def consume():
    async for _ in stream():
        pass


async def compute():
    await asyncio.sleep(0.1)
    burn(0.2)


async def by_gather():
    with timed("gather"):
        await asyncio.gather(load(0.6), load(0.8), consume(), compute())  # gather


async def by_task():
    await asyncio.create_task(load(0.2))


async def by_wait():
    await asyncio.wait([asyncio.create_task(load(0.2))])


async def by_wait_for():
    await asyncio.wait_for(load(0.2), 60)


async def by_shield():
    await asyncio.shield(load(0.2))


async def by_group():
    async with asyncio.TaskGroup() as group:
        group.create_task(load(0.2))


async def main():
    await by_gather()
    for way in (by_task, by_wait, by_wait_for, by_shield):
        await way()
    if sys.version_info >= (3, 11):
        await by_group()


def run(coroutine, loop="asyncio"):
    __import__(loop).run(coroutine)
    print(json.dumps(suspended), flush=True)


def chains(loop):
    run(main(), loop)


def long_wait():
    run(load(3))


def in_worker(loop):
    worker = multiprocessing.get_context("spawn").Process(target=chains, args=[loop])
    worker.start()
    worker.join()


async def crowd_main():
    with timed("crowd"):
        await asyncio.gather(*(load(2) for _ in range(10_000)))  # crowd


def crowd():
    run(crowd_main())


async def forking_main():
    context = multiprocessing.get_context("fork")
    with concurrent.futures.ProcessPoolExecutor(2, context) as pool, timed("pool"):
        await asyncio.get_running_loop().run_in_executor(pool, time.sleep, 0.8)  # pool


async def forking_parent():
    await asyncio.gather(load(0.8), forking_main())


def forking():
    run(forking_parent())


if __name__ == "__main__":
    run_case(globals())
