"""One partition is far larger than the rest. Cure: equal partitions."""

import time

from clusters import local_dask
from common import CURED


def upload(rows):
    time.sleep(rows / 1000)
    return rows


if __name__ == "__main__":
    partitions = [2000] * 4 if CURED else [6500, 500, 500, 500]
    with local_dask(workers=2, threads=2) as client:
        futures = client.map(upload, partitions, pure=False)  # planted: imbalance
        print("RESULT", sum(client.gather(futures)))  # planted: imbalance
