"""The process whose memory fuzz_target_memory reads. Its threads wait in many kinds of frame."""

import asyncio
import concurrent.futures
import queue
import sys
import threading
import time

NAMES = {"one", "two"}


class Job:
    def __init__(self):
        self.count = 3

    def sort_slowly(self):
        def inner():
            yield self.count, never.get()

        return sorted([1], key=lambda _: next(inner()))


class Slotted:
    __slots__ = ("count",)

    async def compute(self):
        self.count = 1
        sleeper = asyncio.create_task(asyncio.sleep(1e6))
        await asyncio.sleep(0)
        with threading.Lock(), threading.RLock():
            never.get()
        await sleeper


def is_waiting(frame):
    return frame.f_code.co_name == "wait" and frame.f_back.f_code.co_name == "get"


never = queue.Queue()
pool = concurrent.futures.ThreadPoolExecutor()
pool.submit(Job().sort_slowly)
threading.Thread(target=asyncio.run, args=[Slotted().compute()], name="näme").start()
while sum(map(is_waiting, sys._current_frames().values())) < 2:
    time.sleep(0.01)
print(flush=True)
never.get()
