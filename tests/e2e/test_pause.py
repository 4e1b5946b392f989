"""profpython.pause, profpython.resume and --prof-paused."""

from harness import STALL_S, program
from raw_profile import RawProfile

CASES = program("pause_cases")


def test_a_pause_covers_the_whole_run_whoever_asks(runner, work):
    report = runner.record("--prof-paused", CASES, "workers")
    work.assert_matches(report.seconds("wanted"), runner.truth()["wanted"])
    assert report.line_seconds(CASES, "# paused nap", "wall_s") == 0
    assert report["paused_s"] > 0.5
    assert report["elapsed_s"] - report["paused_s"] > 0.2 + work.piece_s
    assert report["cpu_s"] < runner.truth()["wanted"] + 2 * STALL_S, "0.3 s of work was paused"


def test_processes_rest_during_a_pause_and_sample_again_after_it(runner, work):
    report = runner.record("--prof-paused", CASES, "rested")
    work.assert_matches(report.seconds("wanted"), runner.truth()["wanted"])


def test_a_worker_follows_its_tasks_during_a_rest(runner):
    """Otherwise the task in which it meets the resume would get a part of the pause."""
    runner.record("--prof-paused", CASES, "tasks_at_rest")
    assert RawProfile(runner.profile).ended_task_count() == 3


def test_paused_work_stays_out_if_its_process_is_stopped_over_the_resume(runner):
    report = runner.record("--prof-paused", CASES, "stopped_at_rest")
    assert report["cpu_s"] < 0.5, "only the exits are recorded, and 0.7 s of work was paused"


def test_stretches_shorter_than_an_interval_are_recorded(runner):
    report = runner.record("--prof-paused", CASES, "flicker")
    assert report.seconds("wanted") > 0
    assert report["paused_s"] >= 60 * 0.005


def test_a_pause_covers_programs_that_are_not_profiled(runner, work):
    report = runner.record(CASES, "other_program")
    assert sum(row["cpu_s"] for row in report["processes"] if not row["profiled"]) < 0.05
    work.assert_matches(report.seconds("wanted"), runner.truth()["wanted"])


def test_a_pause_covers_suspended_tasks(runner):
    def has_the_await(report):
        return report.line_seconds(CASES, "# recorded await", "await_s") > 0

    report = runner.record_until(has_the_await, "the await", CASES, "awaiting")
    recorded_s = report["elapsed_s"] - report["paused_s"]
    assert report["paused_s"] >= 0.5
    assert sum(row["await_s"] for row in report["lines"]) <= recorded_s


def test_a_run_that_is_never_resumed_has_no_time(runner):
    report = runner.record(program("one_hot_spot"), 0.05, env={"PROFPYTHON_PAUSED": 1})
    assert report["complete"]
    assert (report["cpu_s"], report["functions"]) == (0, [])
