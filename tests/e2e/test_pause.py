"""profpython.pause, profpython.resume and --prof-paused."""

from harness import is_close, program

CASES = program("pause_cases")


def test_a_pause_covers_the_whole_run_whoever_asks(runner):
    report = runner.record("--prof-paused", CASES, "workers")
    runner.assert_cpu_matches_truth(report)
    assert report.seconds("unwanted") < 0.02
    assert is_close(report["cpu_s"], runner.truth()["wanted"], absolute=0.06)
    assert report.line_seconds(CASES, "# recorded nap", "wall_s") > 0.1
    assert report.line_seconds(CASES, "# paused nap", "wall_s") == 0
    assert report["paused_s"] > 0.5


def test_stretches_shorter_than_an_interval_keep_their_own_time(runner):
    report = runner.record("--prof-paused", CASES, "flicker")
    runner.assert_cpu_matches_truth(report, relative=0.25)
    assert report.seconds("unwanted") < 0.005, "of 0.3 s"


def test_a_pause_covers_programs_that_are_not_profiled(runner):
    report = runner.record(CASES, "other_program")
    assert sum(row["cpu_s"] for row in report["processes"] if not row["profiled"]) < 0.05
    runner.assert_cpu_matches_truth(report)


def test_a_pause_covers_suspended_tasks(runner):
    report = runner.record(CASES, "awaiting")
    assert report.line_seconds(CASES, "# paused await", "await_s") < 0.1
    assert report.line_seconds(CASES, "# recorded await", "await_s") > 0.2


def test_a_run_that_is_never_resumed_has_no_time(runner):
    report = runner.record(program("one_hot_spot"), env={"PROFPYTHON_PAUSED": 1})
    assert report["complete"]
    assert (report["cpu_s"], report["functions"]) == (0, [])
