"""Tasks of trio, anyio, and asyncio's class in Python, which wait until stdin is closed. Prints how
long they did, by a line's comment."""

import collections
import contextlib
import json
import select
import threading
import time

import profpython
from _cases import run_case

suspended = collections.Counter()


@contextlib.contextmanager
def timed(name):
    start = time.monotonic()
    yield
    suspended[name] += time.monotonic() - start


def wait_for_stdin():
    print(flush=True)
    select.select([0], [], [])


async def fetch(closed):
    with timed("fetch"):
        await closed.wait()  # fetch


async def handle(closed):
    with profpython.label("request"):
        await fetch(closed)


async def release(closed, to_thread):
    await to_thread(wait_for_stdin)
    closed.set()


async def serve(library, open_group):
    closed = library.Event()
    async with open_group() as group:
        group.start_soon(release, closed, library.to_thread.run_sync)
        for _ in range(3):
            group.start_soon(handle, closed)


def on_trio():
    import trio

    trio.run(trio.sleep, 0)  # The next run has another runner.
    trio.run(serve, trio, trio.open_nursery)


def on_trio_in_two_threads():
    import trio

    threading.Thread(target=trio.run, args=[trio.sleep_forever], daemon=True).start()
    on_trio()


def on_anyio(backend):
    import anyio

    anyio.run(serve, anyio, anyio.create_task_group, backend=backend)


def on_python_tasks():
    import asyncio

    async def serve():
        closed = asyncio.Event()
        await asyncio.gather(
            release(closed, asyncio.to_thread), *(handle(closed) for _ in range(3))
        )

    loop = asyncio.new_event_loop()
    loop.set_task_factory(lambda loop, coroutine: asyncio.tasks._PyTask(coroutine, loop=loop))
    loop.run_until_complete(serve())


if __name__ == "__main__":
    run_case(globals())
    print(json.dumps(suspended), flush=True)
