"""Consumers starve while one process reads frames from a device. Cure: enough readers."""

import multiprocessing as mp
import time

from common import CURED, crunch


def read_frames(numbers, frames):
    for number in numbers:
        time.sleep(0.05)  # planted: slow_producer
        frames.put((number, bytes(10_000)))


def detect(frames, found):
    found.put(sum(number + crunch(25) for number, _ in iter(frames.get, None)))


def main():
    frames, found = mp.Queue(16), mp.Queue()
    count = 8 if CURED else 1
    shares = [range(first, 48, count) for first in range(count)]
    readers = [mp.Process(target=read_frames, args=(share, frames)) for share in shares]
    detectors = [mp.Process(target=detect, args=(frames, found)) for _ in range(2)]
    for process in readers + detectors:
        process.start()
    for reader in readers:
        reader.join()
    for _ in detectors:
        frames.put(None)
    print("RESULT", sum(found.get() for _ in detectors))


if __name__ == "__main__":
    main()
