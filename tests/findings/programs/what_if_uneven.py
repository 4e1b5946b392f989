"""Tasks of very different lengths, with the longest near the end."""

import time
from multiprocessing import Pool

from common import options

LENGTHS_MS = [300, 100, 500, 200, 100, 400, 200, 300, 100, 1000, 200, 100]


def transfer(length_ms):
    time.sleep(length_ms / 1000)
    return length_ms


if __name__ == "__main__":
    with Pool(options(workers=2).workers) as pool:
        print("RESULT", sum(pool.imap_unordered(transfer, LENGTHS_MS)))
