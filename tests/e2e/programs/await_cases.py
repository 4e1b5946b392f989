"""asyncio programs that print how long their tasks were suspended, by a line's comment.

In the `held` cases every sleep lasts until stdin is closed.
"""

import asyncio
import collections
import concurrent.futures
import contextlib
import json
import multiprocessing
import select
import sys
import time

from _cases import run_case
from _truth import burn

suspended = collections.Counter()
sleep = asyncio.sleep


@contextlib.contextmanager
def timed(name):
    start = time.monotonic()
    yield
    suspended[name] += time.monotonic() - start


async def fetch(seconds):
    with timed("fetch"):
        await sleep(seconds)  # fetch


async def load(seconds):
    await fetch(seconds)


async def stream():
    with timed("stream"):
        await sleep(0.4)  # stream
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
    await asyncio.wait_for(load(0.2), 600)


async def by_shield():
    await asyncio.shield(load(0.2))


async def by_group():
    async with asyncio.TaskGroup() as group:
        group.create_task(load(0.2))


WAYS = [by_gather, by_task, by_wait, by_wait_for, by_shield]
WAYS += [by_group] if sys.version_info >= (3, 11) else []


async def main():
    for way in WAYS:
        await way()


async def all_at_once():
    await asyncio.gather(*(way() for way in WAYS))


def run(coroutine, loop="asyncio"):
    __import__(loop).run(coroutine)
    print(json.dumps(suspended), flush=True)


def chains(loop):
    run(main(), loop)


def long_wait():
    run(load(3))


def in_worker(loop, case=chains):
    worker = multiprocessing.get_context("spawn").Process(target=case, args=[loop])
    worker.start()
    worker.join()


async def crowd_main():
    with timed("crowd"):
        await asyncio.gather(*(load(2) for _ in range(10_000)))  # crowd


def crowd():
    run(crowd_main())


async def forking_main(*task):
    context = multiprocessing.get_context("fork")
    with concurrent.futures.ProcessPoolExecutor(2, context) as pool, timed("pool"):
        await asyncio.get_running_loop().run_in_executor(pool, *task)  # pool


async def forking_parent(*task):
    await asyncio.gather(load(0.8), forking_main(*task))


def forking():
    run(forking_parent(time.sleep, 0.8))


async def hold(coroutine):
    global sleep
    closed = asyncio.Event()

    def release():
        asyncio.get_running_loop().remove_reader(0)
        closed.set()

    def sleep(_seconds):
        return closed.wait()

    asyncio.get_running_loop().add_reader(0, release)
    print(flush=True)
    await asyncio.create_task(coroutine)


def held(loop):
    run(hold(all_at_once()), loop)


def held_in_worker(loop):
    in_worker(loop, held)


def held_crowd():
    run(hold(crowd_main()))


def held_forking():
    run(hold(forking_parent(select.select, [0], [], [])))


if __name__ == "__main__":
    run_case(globals())
