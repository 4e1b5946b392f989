"""Each program is judged while it runs, and again after Ctrl-C or `timeout` has ended it."""

import contextlib
import os
import re
import signal
import time
from pathlib import Path

import pytest
from harness import aggregator_of, wait_until

PROGRAMS = Path(__file__).parent / "programs"
# Several times as long as a cycle must last to count.
QUIET_S = 1.5

# With words of each one's cure.
DEADLOCKS = {
    "same order": """two_threads two_rlocks three_threads two_processes two_spawned
        with_the_main_thread through_a_helper two_file_locks""",
    "use an RLock": "own_lock",
    "Release the lock before waiting": "join_under_lock result_under_lock",
    "Get all items": """join_before_get join_before_get_spawn join_before_get_forkserver
        join_beside_a_pool small_queue small_thread_queue""",
    "pipe is full": """join_before_recv full_pipe full_pipe_of_a_command full_pipe_of_a_shell
        full_pipe_in_a_thread full_stderr both_pipes_full""",
    "fork copies the lock": "held_across_fork",
    "left to release the lock": "holder_killed holder_exited",
    "outside the pool": "same_pool same_thread_pool same_process_pool tasks_wait_for_each_other",
    "left to send": "open_stdin",
}

LOSSES = {
    "exited with status 3": "pool_exit executor_exit joblib_exit process_exit",
    "exited with status 0": "pool_exit_0",
    "exited with status 2": "pool_system_exit",
    "killed by SIGKILL": "pool_kill spawn_kill forkserver_kill executor_kill",
    "killed by SIGTERM": "pool_terminate",
    "killed by SIGABRT": "pool_abort",
    "killed by SIGSEGV": "pool_crash executor_crash",
}

HEALTHY = """for_ever long_sleep reads_input idle_pool idle_executors busy_pool busy_executor
    busy_process terminated_workers recycled_workers raw_fork no_clients idle_threads idle_processes
    cycle_with_timeout sleeping_holder working_holder held_file_lock lock_as_signal lock_and_timer
    back_pressure late_reader_thread late_reader join_with_timeout slow_logger shell_pipeline
    wait_with_timeout quiet_child stopped_process two_pools spare_worker threads_feed_processes
    future_by_hand joins_idle_process simple_queue thread_back_pressure"""

# `timeout` signals the whole group, as the terminal does.
ENDINGS = pytest.mark.parametrize(
    ("ending", "company"),
    [(signal.SIGINT, []), (signal.SIGTERM, ["busy"])],
    ids=["ctrl_c", "timeout"],
)


def cases_of(table):
    cases = [(case, words) for words, names in table.items() for case in names.split()]
    return pytest.mark.parametrize(("case", "words"), cases, ids=[case for case, _ in cases])


def start(runner, program, *arguments):
    with open(runner.base / "stderr", "w") as stderr:
        command = runner.command(PROGRAMS / program, *arguments, quiet=False)
        return runner.start(command, stderr=stderr)


def texts(report, kind):
    return [finding["text"] for finding in report["findings"] if finding["kind"] == kind]


def hangs(report):
    return texts(report, "deadlock") + texts(report, "lost_worker")


def wait_for_story(runner, kind, words):
    def tells():
        outcome = runner.run_reporter(runner.profile, "--format=json")
        return outcome.status == 0 and any(words in text for text in texts(outcome.json(), kind))

    wait_until(tells, f"a {kind} with '{words}'")


def end(runner, job, ending):
    """Returns the summary. Python waits for a pool's threads even after Ctrl-C, so a user goes on
    to stronger means."""
    for number in (ending, ending, signal.SIGKILL):
        with contextlib.suppress(ProcessLookupError):
            os.killpg(job.pid, number)
        deadline = time.monotonic() + QUIET_S
        while aggregator_of(runner.profile) and time.monotonic() < deadline:
            time.sleep(0.05)
    runner.final_report()
    return (runner.base / "stderr").read_text().rpartition("\nprofpython: ")[2]


def assert_lines_are_told(program, case, text):
    lines = (PROGRAMS / program).read_text().splitlines()
    marked = {n for n, line in enumerate(lines, 1) if case in line.partition("  # ")[2].split()}
    told = {int(number) for number in re.findall(rf"(?:{program}:|from line )(\d+)", text)}
    assert marked <= told, text


@ENDINGS
@cases_of(DEADLOCKS)
def test_deadlock_is_told(runner, case, words, ending, company):
    # Any thread could write to the pipe, so that one case needs all of them to be stuck.
    job = start(runner, "deadlocks.py", case, *(company if case != "open_stdin" else []))
    wait_for_story(runner, "deadlock", words)
    assert job.poll() is None
    assert "profpython" not in (runner.base / "stderr").read_text().replace(str(PROGRAMS), "")
    summary = end(runner, job, ending)
    (text,) = texts(runner.report(), "deadlock")
    assert words in text
    assert_lines_are_told("deadlocks.py", case, text)
    assert bool(texts(runner.report(), "lost_worker")) == (case == "holder_killed")
    assert summary.split("\n\n")[1].startswith(("Deadlock", "Lost worker"))


def assert_loss_is_told(runner, job, case, words, ending):
    if case.startswith(("executor", "joblib")):
        job.wait()
    else:
        wait_for_story(runner, "lost_worker", "still waits")
    summary = end(runner, job, ending)
    (text,) = hangs(runner.report())
    assert words in text
    assert "in the same way" not in text
    assert_lines_are_told("losses.py", case, text)
    assert summary.split("\n\n")[1].startswith("Lost worker")


@ENDINGS
@cases_of(LOSSES)
def test_lost_worker_is_told(runner, case, words, ending, company):
    assert_loss_is_told(runner, start(runner, "losses.py", case, *company), case, words, ending)


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM], ids=lambda one: one.name)
@pytest.mark.parametrize("case", ["pool_outside", "executor_outside"])
def test_worker_that_is_killed_from_outside_is_told(runner, case, number):
    job = start(runner, "losses.py", case)
    victim = runner.folder / "victim"
    wait_until(victim.exists, "the task")
    wait_until(lambda: runner.report().seconds("await_signal", "total_wall_s") > 0.2, "its sleep")
    os.kill(int(victim.read_text()), number)
    assert_loss_is_told(runner, job, case, f"killed by {number.name}", signal.SIGINT)


@ENDINGS
@pytest.mark.parametrize("case", HEALTHY.split())
def test_healthy_program_raises_no_alarm(runner, case, ending, company):
    job = start(runner, "healthy.py", case, *company)
    assert job.read_line().startswith("ready")
    time.sleep(QUIET_S)
    assert hangs(runner.report()) == []
    assert job.poll() is None
    end(runner, job, ending)
    assert hangs(runner.report()) == []
