"""The same programs under a stock python, judged by `profpython-report --pid`."""

import os
import signal
import time

import pytest
from harness import STOCK, wait_until
from test_hangs import DEADLOCKS, HEALTHY, PROGRAMS, QUIET_S, cases_of, hangs, texts

# The lock was taken by `acquire`, or its holder is gone, so nothing says who has it.
UNKNOWN_HOLDERS = ["through_a_helper", "held_across_fork", "holder_killed", "holder_exited"]
SEEN = {
    words: " ".join(name for name in names.split() if name not in UNKNOWN_HOLDERS)
    for words, names in DEADLOCKS.items()
}


def peek(runner, job):
    return runner.run_reporter(f"--pid={job.pid}", "--format=json").json()


def start(runner, program, *arguments):
    """Returns once its interpreter has started."""
    job = runner.start([STOCK, PROGRAMS / program, *arguments])
    wait_until(lambda: runner.run_reporter(f"--pid={job.pid}").status == 0, "the interpreter")
    return job


@cases_of(SEEN)
def test_deadlock_is_told(runner, case, words):
    job = start(runner, "deadlocks.py", case)
    (text,) = wait_until(lambda: texts(peek(runner, job), "deadlock"), "a deadlock")
    assert words in text


@pytest.mark.parametrize("case", UNKNOWN_HOLDERS)
def test_unknown_holder_is_not_guessed(runner, case):
    job = start(runner, "deadlocks.py", case)

    def find_waits_for_locks():
        waits = [thread["waiting"] for thread in peek(runner, job)["threads"]]
        return [wait for wait in waits if wait and wait["kind"] == "lock"]

    assert all(wait["on"] == [] for wait in wait_until(find_waits_for_locks, "a wait for a lock"))


def test_deadlock_is_told_without_holders_if_all_threads_are_stuck(runner):
    job = start(runner, "deadlocks.py", "through_a_helper")
    (text,) = wait_until(lambda: texts(peek(runner, job), "deadlock"), "a deadlock")
    assert text.count("for a lock whose holder is unknown") == 2
    assert "holds" not in text


def attach(runner, job, is_ready):
    recorder = runner.start(runner.command(f"--prof-attach={job.pid}"))
    wait_until(lambda: runner.profile.exists() and is_ready(runner.report()), "the watchers")
    return recorder


def test_deadlock_is_in_an_attached_profile(runner):
    job = start(runner, "deadlocks.py", "join_before_get")
    recorder = attach(runner, job, hangs)
    recorder.terminate()
    recorder.wait()
    (text,) = hangs(runner.final_report())
    assert "Get all items" in text


def kill_watched_worker(runner, job, function):
    def find_workers(report):
        pids = {row["id"]: row["pid"] for row in report["processes"] if row["pid"] != job.pid}
        return [
            pids[thread["process_id"]]
            for thread in report["threads"]
            if thread["process_id"] in pids and function in str(thread["stack"])
        ]

    attach(runner, job, find_workers)
    os.kill(wait_until(lambda: find_workers(runner.report()), "a worker")[0], signal.SIGKILL)
    wait_until(lambda: any(row.get("death") for row in runner.report()["processes"]), "its end")


def test_worker_that_its_pool_waits_for_is_lost(runner):
    kill_watched_worker(runner, start(runner, "healthy.py", "busy_pool"), "long_task")
    wait_until(lambda: texts(runner.report(), "lost_worker"), "a lost worker")


def test_process_that_its_owner_may_have_killed_is_not_lost(runner):
    kill_watched_worker(runner, start(runner, "healthy.py", "for_ever", "busy"), "heartbeat")
    time.sleep(QUIET_S)
    assert hangs(runner.report()) == []


@pytest.mark.parametrize("case", HEALTHY.split())
def test_healthy_program_raises_no_alarm(runner, case):
    job = runner.start([STOCK, PROGRAMS / "healthy.py", case])
    assert job.read_line().startswith("ready")
    time.sleep(QUIET_S)
    report = peek(runner, job)
    assert any(thread["waiting"] for thread in report["threads"])
    assert report["findings"] == []
    assert job.poll() is None
