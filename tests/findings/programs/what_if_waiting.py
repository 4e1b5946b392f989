"""Threads whose tasks wait, with part of each task inside a lock if --locked gives milliseconds."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

from common import options

OPTIONS = options(workers=4, query=1, locked=0)
journal = threading.Lock()


def query():
    time.sleep(0.2 / OPTIONS.query)


def handle(request):
    query()
    if OPTIONS.locked:
        with journal:
            time.sleep(OPTIONS.locked / 1000)
    return request


with ThreadPoolExecutor(OPTIONS.workers) as executor:
    print("RESULT", sum(executor.map(handle, range(32))))
