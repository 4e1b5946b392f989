"""Threads that share the GIL beside one that released it. Waiting is not CPU time."""

import hashlib
import threading
import time

from _truth import burn, piece_s, record


def heavy():
    burn(0.2)
    burn(0.2)


def light():
    burn(0.2)


def native():
    start = time.thread_time()
    block = bytes(4 << 20)
    while time.thread_time() - start < piece_s(0.3):
        hashlib.sha512(block).digest()
    record("native", time.thread_time() - start)


threads = [threading.Thread(target=job) for job in (heavy, light, native)]
for thread in threads:
    thread.start()
for thread in threads:
    thread.join()
print("done")
