"""How much of its work a process loses when it is killed."""

import signal
import statistics
import struct
import time

import pytest
from confinement import as_pid_1
from harness import INTERVAL_S
from raw_profile import RawProfile
from test_nothing_lost import losses


@pytest.mark.parametrize("ending", ["kill", "crash"])
def test_sudden_death_loses_two_intervals_at_most(runner, ending):
    # The median, because the sampler thread may have to wait for a core.
    assert statistics.median(losses(runner, ending)) <= 2 * INTERVAL_S


def test_kill_of_a_long_busy_process_costs_two_intervals_at_most(runner):
    """By then its sampler thread wakes seldom, and its last samples are only in the spool."""
    code = (
        "import os, time\n"
        "while time.thread_time() < 0.7: sum(range(5000))\n"
        "print(time.thread_time(), flush=True); os.kill(os.getpid(), 9)"
    )
    used_s = float(runner.profiled("-c", code).stdout)
    assert runner.final_report()["complete"]
    assert RawProfile(runner.profile).sampled_cpu_s() > used_s - 2 * INTERVAL_S


def test_kill_of_a_container_costs_two_intervals_at_most(runner):
    """The aggregator dies with the program, which notes its CPU time where that outlasts both."""
    code = (
        "import mmap, struct, time\n"
        "file = open('used', 'r+b'); used = mmap.mmap(file.fileno(), 8); print(flush=True)\n"
        "while True: sum(range(5000)); struct.pack_into('d', used, 0, time.thread_time())"
    )
    used = runner.folder / "used"
    losses_s = []
    for delay_s in (0.7, 0.83, 0.96):
        used.write_bytes(bytes(8))
        container = runner.start([*as_pid_1(), *runner.command("-c", code)])
        container.read_line()
        time.sleep(delay_s)
        container.send_signal(signal.SIGKILL)
        container.finish()
        (used_s,) = struct.unpack("d", used.read_bytes())
        losses_s.append(used_s - RawProfile(runner.profile).sampled_cpu_s())
    assert statistics.median(losses_s) <= 2 * INTERVAL_S
