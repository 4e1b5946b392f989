"""Lines that work or sleep. Prints the CPU and wall time that each one took."""

import json
import time

taken = {}


class Stopwatch:
    def __init__(self, name):
        self.name = name

    def __enter__(self):
        self.cpu_s, self.wall_s = time.thread_time(), time.monotonic()

    def __exit__(self, *_):
        taken[self.name] = {
            "cpu_s": time.thread_time() - self.cpu_s,
            "wall_s": time.monotonic() - self.wall_s,
        }


class Job:
    def compute(self):
        with Stopwatch("short sum"):
            sum(range(6_000_000))  # short sum
        with Stopwatch("long sum"):
            sum(range(18_000_000))  # long sum

    def rest(self):
        with Stopwatch("first sleep"):
            time.sleep(0.4)  # first sleep
        with Stopwatch("second sleep"):
            time.sleep(0.9)  # second sleep
        with Stopwatch("third sleep"):
            time.sleep(0.4)  # third sleep


with Stopwatch("computing call"):
    Job().compute()  # computing call
with Stopwatch("resting call"):
    Job().rest()  # resting call
print(json.dumps(taken))
