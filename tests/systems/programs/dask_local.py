"""A Dask cluster of two worker processes on loopback."""

import logging

from _truth import burn
from distributed import Client, LocalCluster


def work(n):
    burn(0.3)
    return n


def local_cluster():
    return LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        processes=True,
        host="127.0.0.1",
        protocol="tcp://",
        dashboard_address="127.0.0.1:0",
        worker_dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
        silence_logs=logging.CRITICAL,
    )


if __name__ == "__main__":
    with local_cluster() as cluster, Client(cluster) as client:
        print(sum(client.gather(client.map(work, range(6)))))
