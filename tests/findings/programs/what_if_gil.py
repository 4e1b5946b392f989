"""Threads whose tasks wait, and then hold the GIL."""

import time
from concurrent.futures import ThreadPoolExecutor

from common import crunch, options


def scrape(page):
    time.sleep(0.1)
    return page + crunch(40)


with ThreadPoolExecutor(options(workers=2).workers) as executor:
    print("RESULT", sum(executor.map(scrape, range(32))))
