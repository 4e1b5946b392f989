"""Consumers starve while one thread polls sensors. Cure: enough producers to keep them busy."""

import queue
import threading
import time

from common import CURED, digest

readings = queue.Queue(maxsize=8)
stored = []


def produce(sensors):
    for sensor in sensors:
        time.sleep(0.04)  # planted: slow_producer
        readings.put(sensor)


def consume():
    while (reading := readings.get()) is not None:
        stored.append(reading + digest(15))


count = 10 if CURED else 1
producers = [threading.Thread(target=produce, args=(range(n, 60, count),)) for n in range(count)]
consumers = [threading.Thread(target=consume) for _ in range(2)]
for thread in producers + consumers:
    thread.start()
for thread in producers:
    thread.join()
for _ in consumers:
    readings.put(None)
for thread in consumers:
    thread.join()
print("RESULT", sum(stored))
