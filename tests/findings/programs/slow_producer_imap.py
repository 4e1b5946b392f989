"""A pool is fed by a generator that reads from slow storage. Cure: read ahead, in threads."""

import time
from concurrent.futures import ThreadPoolExecutor
from multiprocessing import Pool

from common import CURED, crunch


def read_block(number):
    time.sleep(0.06)  # planted: slow_producer
    return number


def blocks():
    if CURED:
        with ThreadPoolExecutor(8) as readers:
            yield from readers.map(read_block, range(40))
    else:
        for number in range(40):
            yield read_block(number)  # planted: slow_producer


def decode(block):
    return block + crunch(35)


if __name__ == "__main__":
    with Pool(2) as pool:
        print("RESULT", sum(pool.imap_unordered(decode, blocks())))
