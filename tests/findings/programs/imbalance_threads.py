"""One of four threads is given most of the pages. Cure: equal shares."""

import threading
import time

from common import CURED

fetched = []


def crawl(pages):
    for page in pages:
        time.sleep(0.05)
        fetched.append(page)


pages = list(range(64))
cuts = [0, 16, 32, 48, 64] if CURED else [0, 6, 12, 18, 64]
threads = [threading.Thread(target=crawl, args=(pages[cuts[i] : cuts[i + 1]],)) for i in range(4)]
for thread in threads:
    thread.start()  # planted: imbalance
for thread in threads:
    thread.join()  # planted: imbalance
print("RESULT", sum(fetched))
