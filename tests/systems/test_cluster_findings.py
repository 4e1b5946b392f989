"""Findings see through Ray's and Dask's daemons, event loops and heartbeats."""

import os

import pytest
from harness import line_of
from loopback import only_loopback_if_allowed, ray_variables
from recipes import PROGRAMS, VARIABLES

PROGRAM = PROGRAMS / "uneven_cluster.py"
DASK_PATIENCE = {"DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT": "500s"}


# A finding rests on how busy the cores were, so the run needs them to itself.
@pytest.mark.accuracy
@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="needs two cores")
@pytest.mark.parametrize("system", ["ray", "dask"])
def test_long_task_is_found(runner, system):
    with ray_variables() as variables:
        env = VARIABLES | variables | DASK_PATIENCE
        runner.profiled(PROGRAM, system, under=only_loopback_if_allowed(), env=env).succeeded()
        findings = runner.final_report()["findings"]
    # How long their workers take to start depends on the machine.
    (finding,) = [finding for finding in findings if finding["kind"] != "worker_startup"]
    assert finding["kind"] == "imbalance"
    assert finding["line"] == line_of(PROGRAM, f"# maps on {system}")
    assert "in work" in finding["text"]
