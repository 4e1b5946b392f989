"""Dask, PySpark, gunicorn and PyTorch: their workers are recorded, named and shown by task."""

import http.client
import importlib.util
import socket

import harness
import pytest
from loopback import SPARK_VARIABLES, only_loopback_if_allowed
from recipes import PROGRAMS, VARIABLES, assert_tree_starts_at, pids_with_role


def record(work, name, *arguments, prints, env=None):
    runner = work.runner
    work.lengthen()  # These systems kill their workers.
    outcome = runner.profiled(
        PROGRAMS / name, *arguments, under=only_loopback_if_allowed(), env=VARIABLES | (env or {})
    )
    assert outcome.succeeded().stdout == prints
    assert outcome.messages == []
    report = runner.final_report()
    work.assert_recorded()
    return report


def test_dask_workers_are_recorded(runner, work):
    patience = {"DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT": "500s"}
    report = record(work, "dask_local.py", prints="15\n", env=patience)
    assert len(pids_with_role(report, "Dask worker")) == 2
    assert_tree_starts_at(runner, "work", "Dask worker")


def test_pyspark_workers_are_recorded_with_no_setting(runner, work):
    unset = {"PYSPARK_PYTHON": None, "SPARK_HOME": None}
    quick_start = {"SPARK_SUBMIT_OPTS": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"}
    env = SPARK_VARIABLES | unset | quick_start
    report = record(work, "spark_local.py", prints="15\n", env=env)
    assert len(pids_with_role(report, "PySpark daemon")) == 1
    assert_tree_starts_at(runner, "work", "PySpark worker")


@pytest.mark.skipif(importlib.util.find_spec("torch") is None, reason="needs torch")
@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_data_loader_workers_are_recorded(runner, work, method):
    report = record(work, "data_loader.py", method, prints="28\n")
    assert len(pids_with_role(report, "DataLoader worker")) == 2
    assert_tree_starts_at(runner, "__getitem__", "DataLoader worker")


@pytest.mark.parametrize("worker_class", ["sync", "gthread"])
def test_gunicorn_workers_are_recorded(runner, work, worker_class):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        options = [f"--bind=fd://{listener.fileno()}", f"--worker-class={worker_class}"]
        options += ["--workers=2", "--timeout=0", "--no-control-socket", f"--pythonpath={PROGRAMS}"]
        command = runner.command("-m", "gunicorn", *options, "web_app:application")
        server = runner.start(command, env=VARIABLES, pass_fds=[listener.fileno()])
        address = listener.getsockname()
    for _ in range(4):
        connection = http.client.HTTPConnection(*address, timeout=harness.TIMEOUT_S)
        connection.request("GET", "/")
        assert connection.getresponse().read() == b"served"
        connection.close()
    server.terminate()
    assert server.finish().succeeded().messages == []
    runner.final_report()
    work.assert_recorded()
    assert_tree_starts_at(runner, "application", "gunicorn worker")
