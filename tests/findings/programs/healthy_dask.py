"""A Dask cluster that keeps both cores busy."""

from clusters import local_dask
from common import crunch


def aggregate(partition):
    return partition + crunch(300)


if __name__ == "__main__":
    with local_dask(workers=2) as client:
        print("RESULT", sum(client.gather(client.map(aggregate, range(36)))))
