"""Greenlets that wait until stdin is closed. Prints how long they did, by a line's comment."""

import collections
import contextlib
import gc
import json
import select
import threading
import time
import weakref

import greenlet
from _cases import fork, run_case, wait
from _truth import burn

suspended = collections.Counter()


@contextlib.contextmanager
def timed(name):
    start = time.monotonic()
    yield
    suspended[name] += time.monotonic() - start


def wait_for_stdin():
    select.select([0], [], [])


def fetch(pause):
    with timed("fetch"):
        pause()  # fetch


def handle(pause):
    import profpython  # Stock python, which runs one of the cases, lacks it.

    with profpython.label("request"):
        fetch(pause)


def compute():
    burn(0.2)


def on_gevent(count="3", meanwhile=compute):
    import gevent.event
    import gevent.socket

    closed = gevent.event.Event()
    jobs = [gevent.spawn(handle, closed.wait) for _ in range(int(count))]
    gevent.spawn(meanwhile).join()
    print(flush=True)
    with timed("gevent's main"):
        gevent.socket.wait_read(0)  # gevent's main
    closed.set()
    gevent.joinall(jobs)


def on_eventlet():
    import eventlet.hubs

    closed = eventlet.Event()
    jobs = [eventlet.spawn(handle, closed.wait) for _ in range(3)]
    eventlet.spawn(compute).wait()
    print(flush=True)
    with timed("eventlet's main"):
        eventlet.hubs.trampoline(0, read=True)  # eventlet's main
    closed.send()
    for job in jobs:
        job.wait()


def forking():
    children = []
    on_gevent(meanwhile=lambda: children.append(fork(in_child)))
    wait(*children)


def in_child():
    parked = greenlet.greenlet(leave)
    parked.switch(greenlet.getcurrent())
    wait_for_stdin()


def innermost():
    compute()
    print(flush=True)
    wait_for_stdin()


def middle():
    greenlet.greenlet(innermost).switch()  # caller


def abandon(kept):
    kept.append(greenlet.greenlet(leave))
    kept[0].switch(greenlet.getcurrent())


def leave(parent):
    parent.switch()  # left


def plain():
    kept = []
    thread = threading.Thread(target=abandon, args=[kept])
    thread.start()
    thread.join()
    parked = greenlet.greenlet(handle)
    parked.switch(greenlet.getcurrent().switch)
    greenlet.greenlet(middle).switch()  # outermost
    parked.switch()


def bridge():
    import asyncio

    from sqlalchemy.util import await_only, greenlet_spawn

    def execute():
        compute()
        print(flush=True)
        await_only(asyncio.to_thread(wait_for_stdin))

    async def query():
        with timed("query"):
            await greenlet_spawn(execute)

    asyncio.run(query())


def allocate(kept):
    kept.append(bytearray(32 << 20))


def first_caller(kept):
    greenlet.greenlet(allocate).switch(kept)


def second_caller(kept):
    greenlet.greenlet(allocate).switch(kept)


def allocating():
    kept = []
    first_caller(kept)
    second_caller(kept)


def freed_during_collections():
    done = threading.Event()

    def make_and_free():
        while not done.is_set():
            [greenlet.greenlet() for _ in range(100)]

    threads = [threading.Thread(target=make_and_free) for _ in range(6)]
    for thread in threads:
        thread.start()
    for _ in range(100):
        gc.collect()
        time.sleep(0.001)
    done.set()


def behaviour():
    class Own(greenlet.greenlet):
        def __new__(cls, *_):
            return greenlet.greenlet.__new__(cls)

    def park():
        try:
            greenlet.getcurrent().parent.switch()
        finally:
            print("killed")

    for kind in greenlet.greenlet, Own, type("Bare", (greenlet.greenlet,), {}):
        job = greenlet.greenlet.__new__(kind)
        job.run = park
        job.switch()
        reference = weakref.ref(job)
        del job
        print(reference())
    try:
        print([greenlet.greenlet(), 1 / 0])
    except ZeroDivisionError as error:
        print(error)
    print(greenlet.gettrace())


if __name__ == "__main__":
    gc.collect()  # Only a collection shows a free-threaded build's runtime that greenlet is there.
    run_case(globals())
    print(json.dumps(suspended), flush=True)
