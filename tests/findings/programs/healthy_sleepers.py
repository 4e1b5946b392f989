"""Tasks that wait, with a thread for each."""

import time
from concurrent.futures import ThreadPoolExecutor


def watch(host):
    for _ in range(8):
        time.sleep(0.2)
    return host


with ThreadPoolExecutor(16) as executor:
    print("RESULT", sum(executor.map(watch, range(16))))
