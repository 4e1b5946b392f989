"""uneven_cluster.py ray|dask: two workers on loopback, one of which gets a long task."""

import logging
import sys
import warnings

from _truth import burn

ROUNDS = ([0.2] * 4, [7, 0.1, 0.1, 0.1])


def work(seconds):
    burn(seconds)


def on_ray():
    import ray

    ray.init(
        address="local",
        _node_ip_address="127.0.0.1",
        include_dashboard=False,
        num_cpus=2,
        num_gpus=0,
        resources={"TPU": 0},
        object_store_memory=100 << 20,
        logging_level=logging.ERROR,
        log_to_driver=False,
    )
    remote = ray.remote(work)
    for sizes in ROUNDS:
        ray.get([remote.remote(size) for size in sizes])  # maps on ray
    ray.shutdown()


def on_dask():
    from dask_local import local_cluster
    from distributed import Client

    with local_cluster() as cluster, Client(cluster) as client:
        for sizes in ROUNDS:
            client.gather(client.map(work, sizes, pure=False))  # maps on dask


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    {"ray": on_ray, "dask": on_dask}[sys.argv[1]]()
