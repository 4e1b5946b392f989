"""Ray, Dask, Celery and pytest-xdist on this machine.

By default Ray and Dask aim at outside addresses. tests/systems/loopback.py explains the settings
that stop them.
"""

import contextlib
import logging
import os
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path


@contextlib.contextmanager
def local_ray(workers):
    """Yields the module, which reads some of these settings as it is imported."""
    warnings.simplefilter("ignore")
    # A short path, since Ray puts sockets there.
    with tempfile.TemporaryDirectory(dir="/tmp", ignore_cleanup_errors=True) as home:
        Path(home, "ray_bootstrap_config.yaml").write_text("{}\n")
        os.environ.update(
            HOME=home,
            GRPC_VERBOSITY="NONE",
            RAY_TMPDIR=home,
            RAY_USAGE_STATS_ENABLED="0",
            RAY_USAGE_STATS_REPORT_URL="disabled://",
            RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0",
        )
        import ray

        ray.init(
            address="local",
            _node_ip_address="127.0.0.1",
            include_dashboard=False,
            num_cpus=workers,
            num_gpus=0,
            resources={"TPU": 0},
            object_store_memory=100 << 20,
            logging_level=logging.ERROR,
            log_to_driver=False,
        )
        try:
            yield ray
        finally:
            ray.shutdown()


@contextlib.contextmanager
def local_dask(workers, threads=1):
    from distributed import Client, LocalCluster

    cluster = LocalCluster(
        n_workers=workers,
        threads_per_worker=threads,
        processes=True,
        host="127.0.0.1",
        protocol="tcp://",
        dashboard_address="127.0.0.1:0",
        worker_dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
        silence_logs=logging.CRITICAL,
    )
    with cluster, Client(cluster) as client:
        yield client


def celery_app():
    """Keeps its messages and results in the working folder.

    Send the tasks before the worker starts, or it may read a message that is half written.
    """
    from celery import Celery

    folders = dict.fromkeys(("data_folder_in", "data_folder_out", "control_folder"), ".")
    return Celery(
        broker="filesystem://",
        backend=Path.cwd().as_uri(),
        broker_transport_options=folders | {"polling_interval": 0.05},
        worker_enable_remote_control=False,
        worker_prefetch_multiplier=0,  # With a limit, this broker pauses whenever it is reached.
        worker_proc_alive_timeout=500,
    )


@contextlib.contextmanager
def celery_worker(script, concurrency):
    script = Path(script)
    command = [sys.executable, "-m", "celery", "--quiet", f"--app={script.stem}", "worker"]
    command += [f"--concurrency={concurrency}", "--without-mingle", "--without-gossip"]
    environment = os.environ | {"PYTHONPATH": str(script.parent)}
    with subprocess.Popen([*command, "--without-heartbeat"], env=environment) as worker:
        try:
            yield
        finally:
            worker.terminate()


def pytest_arguments(script):
    """For the tests in a script, without the settings of the project around it."""
    alone = ["-c", os.devnull, f"--rootdir={Path(script).parent}", "--noconftest"]
    return [script, "-q", *alone, "-p", "no:cacheprovider"]
