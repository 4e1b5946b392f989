"""Prints how many empty Ray tasks finish in a second. Usage: ray_tasks.py SECONDS"""

import logging
import os
import statistics
import sys
import tempfile
import time
import warnings
from pathlib import Path

WORKERS = 2
BATCH = 200
WARM_UP_SHARE = 0.25


def stay_on_loopback(home: str) -> None:
    """Turns off Ray's look-ups of outside addresses: tests/systems/loopback.py explains them."""
    Path(home, "ray_bootstrap_config.yaml").write_text("{}\n")
    os.environ.update(
        HOME=home,
        GRPC_VERBOSITY="NONE",
        RAY_TMPDIR=home,
        RAY_USAGE_STATS_ENABLED="0",
        RAY_USAGE_STATS_REPORT_URL="disabled://",
        RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0",
    )


def nothing() -> None:
    pass


def tasks_per_second(seconds: float) -> float:
    import ray

    ray.init(
        address="local",
        _node_ip_address="127.0.0.1",
        include_dashboard=False,
        num_cpus=WORKERS,
        num_gpus=0,
        resources={"TPU": 0},
        object_store_memory=100 << 20,
        logging_level=logging.ERROR,
        log_to_driver=False,
    )
    task = ray.remote(nothing)

    def median_batch_s(window_s: float) -> float:
        """The median leaves out the batches during which Ray's daemons are still starting."""
        times_s: list[float] = []
        while sum(times_s) < window_s:
            start_s = time.perf_counter()
            ray.get([task.remote() for _ in range(BATCH)])
            times_s.append(time.perf_counter() - start_s)
        return statistics.median(times_s)

    ray.get([task.remote() for _ in range(BATCH)])
    median_batch_s(seconds * WARM_UP_SHARE)
    rate = BATCH / median_batch_s(seconds)
    ray.shutdown()
    return rate


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    # A short path, since Ray puts sockets there.
    with tempfile.TemporaryDirectory(dir="/tmp", ignore_cleanup_errors=True) as home:
        stay_on_loopback(home)
        print("RESULT", tasks_per_second(float(sys.argv[1])))
