"""Tasks of a thread pool, chunks with one straggler, and many tiny tasks."""

import multiprocessing
import time
from concurrent.futures import ThreadPoolExecutor


def fetch(page):
    time.sleep(0.04 + page % 3 / 100)
    return page


def render(page):
    time.sleep(0.6 if page == 17 else 0.02)
    return page


def checksum(number):
    return number * number % 7


with multiprocessing.get_context("fork").Pool(2) as pool, ThreadPoolExecutor(4) as executor:
    pages = list(executor.map(fetch, range(40)))
    pool.map(render, pages)
    pool.map(checksum, range(5000))
