"""Three threads share tasks that only wait. Cure: a thread for each task."""

import time
from concurrent.futures import ThreadPoolExecutor, as_completed

from common import CURED


def check_link(link):
    time.sleep(0.25)
    return link % 2


with ThreadPoolExecutor(max_workers=24 if CURED else 3) as executor:  # planted: few_workers
    futures = [executor.submit(check_link, link) for link in range(24)]  # planted: few_workers
    print("RESULT", sum(future.result() for future in as_completed(futures)))
