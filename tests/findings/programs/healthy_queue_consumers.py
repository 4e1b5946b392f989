"""A quick producer that spends its time waiting for room in the queue of busy consumers."""

import queue
import threading

from common import digest

jobs, sums = queue.Queue(maxsize=4), []


def consume():
    while True:
        sums.append(digest(jobs.get()))
        jobs.task_done()


for _ in range(2):
    threading.Thread(target=consume, daemon=True).start()
for _ in range(80):
    jobs.put(40)
jobs.join()
print("RESULT", sum(sums))
