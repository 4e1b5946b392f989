"""The program waits for two branches. The one that uses the CPU is the shorter."""

import time
from multiprocessing import Process

from common import crunch, options

OPTIONS = options(index=1, replicate=1)


def index():
    crunch(1080 // OPTIONS.index)


def replicate():
    time.sleep(1.8 / OPTIONS.replicate)


if __name__ == "__main__":
    branches = [Process(target=index), Process(target=replicate)]
    for branch in branches:
        branch.start()
    for branch in branches:
        branch.join()
    print("RESULT", sum(branch.exitcode for branch in branches))
