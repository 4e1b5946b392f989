"""Keeps Ray, Dask and Spark off the network: by default, each aims at outside addresses."""

import contextlib
import tempfile
from pathlib import Path

import pytest
from confinement import _unshare, after_shell

SPARK_VARIABLES = {"SPARK_LOCAL_IP": "127.0.0.1", "SPARK_LOCAL_HOSTNAME": "localhost"}

# With its default limits, Ray gives up on its own processes on a busy machine.
_RAY_PATIENCE = {
    "RAY_DASHBOARD_STARTUP_TIMEOUT_S": "500",
    "RAY_DASHBOARD_SUBPROCESS_MODULE_WAIT_READY_TIMEOUT": "500",
    "RAY_agent_register_timeout_ms": "500000",
    "RAY_raylet_start_wait_time_s": "500",
    "RAY_worker_register_timeout_seconds": "500",
}


def only_loopback():
    """For `under=`: a network namespace with nothing else. Skips the test if that is refused."""
    return [*_unshare("--net"), *after_shell('PATH="$PATH:/usr/sbin:/sbin" ip link set lo up')]


def only_loopback_if_allowed():
    """For programs whose own settings already keep them on loopback."""
    try:
        return only_loopback()
    except pytest.skip.Exception:
        return []


@contextlib.contextmanager
def ray_variables():
    """The `env` of a Ray node. Its folder has a short path, since Ray puts sockets there."""
    with tempfile.TemporaryDirectory(dir="/tmp", ignore_cleanup_errors=True) as home:
        # Without it the dashboard process, which always starts, asks cloud metadata services.
        Path(home, "ray_bootstrap_config.yaml").write_text("{}\n")
        yield {
            "HOME": home,
            "GRPC_VERBOSITY": "NONE",
            "RAY_TMPDIR": home,
            "RAY_USAGE_STATS_ENABLED": "0",
            # `ray start` posts a report even with statistics off.
            "RAY_USAGE_STATS_REPORT_URL": "disabled://",
            # Else the node's address is found by way of a public DNS server.
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
            **_RAY_PATIENCE,
        }
