"""Tasks render a page while they hold the lock on the output file. Cure: render before."""

import fcntl
from concurrent.futures import ProcessPoolExecutor

from common import CURED, crunch


def publish(page):
    text = f"{page} {crunch(100)}\n" if CURED else None
    with open("pages.txt", "a") as file:
        fcntl.flock(file, fcntl.LOCK_EX)  # planted: lock
        return file.write(text or f"{page} {crunch(100)}\n")  # planted: lock


if __name__ == "__main__":
    with ProcessPoolExecutor(2) as executor:
        print("RESULT", sum(executor.map(publish, range(20))))
