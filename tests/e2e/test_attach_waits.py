"""What a stock python waits for, as `profpython-report --pid` and `--prof-attach` see it."""

import os
import signal
import sysconfig
from pathlib import Path

import pytest
from harness import STOCK, program, wait_until

DEADLOCKS = Path(__file__).parent.parent / "hangs" / "programs" / "deadlocks.py"


def start(runner, case):
    job = runner.start([STOCK, program("watched_waits"), case])
    assert job.read_line().startswith("ready")
    return job


def peek_until(runner, job, condition, what):
    def peek():
        report = runner.run_reporter(f"--pid={job.pid}", "--format=json").json()
        return condition(report) and report

    return wait_until(peek, what)


def waits_by_name(report):
    """The kind of each thread's wait, and the names of those on its other side."""
    names = {thread["id"]: thread["name"] for thread in report["threads"]}
    return {
        thread["name"]: (thread["waiting"]["kind"], [names[id] for id in thread["waiting"]["on"]])
        for thread in report["threads"]
        if thread["waiting"]
    }


@pytest.mark.short
def test_a_lock_has_a_holder_only_where_that_is_certain(runner):
    expected = {
        f"after_{name}": ("lock", [name]) for name in ("lock", "rlock", "shared", "condition")
    }
    expected["after_acquire"] = ("lock", [])

    def has_all(report):
        waits = waits_by_name(report)
        return all(waits.get(name) == wait for name, wait in expected.items())

    report = peek_until(runner, start(runner, "holders"), has_all, "the holders")
    assert waits_by_name(report)["lender"][0] == "condition"
    assert report["attached"]
    assert report["findings"] == []


def test_a_deadlock_of_processes_is_told_and_no_file_is_left(runner):
    job = runner.start([STOCK, DEADLOCKS, "two_processes"])
    temporary = runner.base / "temporary"
    temporary.mkdir()

    def tell():
        outcome = runner.run_reporter(f"--pid={job.pid}", env={"TMPDIR": temporary})
        return "Deadlock, stuck for at least" in outcome.stdout and outcome

    status, text, messages = wait_until(tell, "the deadlock")
    assert (status, messages) == (0, "")
    assert "(attached)" in text
    assert "same order" in " ".join(text.split())
    assert job.poll() is None
    assert list(temporary.iterdir()) == []


@pytest.mark.skipif(bool(sysconfig.get_config_var("Py_GIL_DISABLED")), reason="there is no GIL")
def test_a_thread_that_keeps_the_gil_is_named(runner):
    job = start(runner, "keeps_gil")

    def is_blamed(report):
        return waits_by_name(report).get("tick") == ("gil", ["MainThread"])

    peek_until(runner, job, is_blamed, "the wait for the GIL")
    os.kill(job.pid, signal.SIGSTOP)
    report = peek_until(runner, job, lambda one: one["threads"][0]["state"] == "stopped", "a stop")
    assert report["threads"][0]["stack"][-1]["function"] == "keeps_gil"


@pytest.mark.short
def test_suspended_tasks_are_listed(runner):
    def count_naps(report):
        rows = report["suspended"]
        return sum(row["count"] for row in rows if row["stack"][-1]["function"] == "nap")

    peek_until(runner, start(runner, "tasks"), lambda one: count_naps(one) == 3, "the tasks")


def test_the_root_of_a_run_is_shown_from_its_own_profile(runner):
    job = runner.start(runner.command(DEADLOCKS, "through_a_helper"))
    runner.wait_for_root()
    report = peek_until(runner, job, lambda one: one["findings"], "the deadlock")
    assert "attached" not in report
    assert [finding["kind"] for finding in report["findings"]] == ["deadlock"]


def test_a_process_that_is_no_python_gets_one_line(runner):
    job = runner.start(["cat"])
    job.write_line("running")
    job.read_line()
    outcome = runner.run_reporter(f"--pid={job.pid}")
    assert (outcome.status, outcome.stdout) == (2, "")
    (line,) = outcome.stderr.splitlines()
    assert str(job.pid) in line


@pytest.mark.parametrize(
    "other", ["a.profpy", "--view=tree", "--format=html", "--live", "--until=1"]
)
def test_pid_refuses_what_it_cannot_show(runner, other):
    outcome = runner.run_reporter(f"--pid={os.getpid()}", other)
    assert (outcome.status, outcome.stdout) == (2, "")
    assert outcome.stderr.startswith("profpython-report: --pid shows")
