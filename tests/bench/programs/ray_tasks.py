"""Runs empty Ray tasks until its input ends, and adds a byte to FILE for each.

Usage: ray_tasks.py FILE
"""

import logging
import os
import select
import sys
import tempfile
import warnings
from pathlib import Path

WORKERS = 2
BATCH = 100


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


def run_tasks(tally_path: str) -> None:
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
    with open(tally_path, "wb", buffering=0) as tally:
        while not select.select([sys.stdin], [], [], 0)[0]:
            ray.get([task.remote() for _ in range(BATCH)])
            if tally.write(bytes(BATCH)) == tally.tell():
                print("RESULT true", flush=True)
    ray.shutdown()


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    # A short path, since Ray puts sockets there.
    with tempfile.TemporaryDirectory(dir="/tmp", ignore_cleanup_errors=True) as home:
        stay_on_loopback(home)
        run_tasks(sys.argv[1])
