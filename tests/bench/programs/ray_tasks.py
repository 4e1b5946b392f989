"""For each line of input, runs a batch of empty Ray tasks and prints its size."""

import logging
import os
import sys
import tempfile
import warnings
from pathlib import Path

WORKERS = 2
BATCH = 200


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


def run_tasks() -> None:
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
    for _ in sys.stdin:
        print("RESULT", len(ray.get([task.remote() for _ in range(BATCH)])), flush=True)
    ray.shutdown()


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    # A short path, since Ray puts sockets there.
    with tempfile.TemporaryDirectory(dir="/tmp", ignore_cleanup_errors=True) as home:
        stay_on_loopback(home)
        run_tasks()
