"""Programs that divide their time in known shares, and log the CPU time of each function."""

import asyncio
import json
import multiprocessing
import random
import time

from _cases import run_case
from _truth import burn, record, spin

lengths = random.Random(1)


def light():
    return spin(lengths.uniform(0, 0.002))


def heavy():
    return spin(lengths.uniform(0, 0.008))


def take_turns(seconds, rest_s=0):
    """Bursts that are shorter than a sampling interval, of which `heavy` has four fifths."""
    light_s = heavy_s = 0
    while light_s + heavy_s < float(seconds):
        light_s += light()
        heavy_s += heavy()
        if rest_s:
            time.sleep(lengths.uniform(0, 2 * float(rest_s)))
    record("light", light_s)
    record("heavy", heavy_s)


def first():
    burn(1)


def second():
    burn(2)


def stretches():
    first()
    second()


def stretches_in_worker():
    worker = multiprocessing.get_context("spawn").Process(target=stretches)
    worker.start()
    worker.join()


def long_waits():
    """Prints how long each line waited."""

    async def suspend():
        await asyncio.sleep(2)  # await

    times = [time.monotonic()]
    time.sleep(2)  # sleep
    times.append(time.monotonic())
    asyncio.run(suspend())
    times.append(time.monotonic())
    print(json.dumps({"sleep": times[1] - times[0], "await": times[2] - times[1]}))


if __name__ == "__main__":
    run_case(globals())
