"""Threads hold a cache's lock while they fetch. Cure: hold it only to store."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

from common import CURED


class Cache:
    def __init__(self):
        self.lock = threading.Lock()
        self.entries = {}

    def fetch(self, key):
        time.sleep(0.25)
        return key * key

    def load(self, key):
        if CURED:
            value = self.fetch(key)
            with self.lock:
                self.entries[key] = value
        else:
            with self.lock:  # planted: lock
                self.entries[key] = self.fetch(key)  # planted: lock


cache = Cache()
with ThreadPoolExecutor(8) as executor:
    list(executor.map(cache.load, range(8)))
print("RESULT", sum(cache.entries.values()))
