"""The edges of a pause or of a label take no time from the other side."""

import pytest
from harness import INTERVAL_S, program
from test_labels import labels_of
from tolerance import assert_within, poll_gap_s, stretch_tolerance_s, tolerance_s

PAUSES = program("pause_cases")


def test_a_pause_leaves_out_work_and_waits_alike(runner):
    report = runner.record("--prof-paused", PAUSES, "workers")
    assert report.seconds("unwanted") < 2 * INTERVAL_S
    # The root and its worker also pass the tasks to each other.
    assert_within(report["cpu_s"], runner.truth()["wanted"], stretch_tolerance_s(3))
    napped_s = report.line_seconds(PAUSES, "# recorded nap", "wall_s")
    assert_within(napped_s, 0.2, stretch_tolerance_s(1, poll_gap_s(0.2)))


@pytest.mark.usefixtures("work")
def test_stretches_shorter_than_an_interval_keep_their_own_time(runner):
    report = runner.record("--prof-paused", PAUSES, "flicker")
    used_s = runner.truth()["wanted"]
    assert_within(report.seconds("wanted"), used_s, tolerance_s(used_s / INTERVAL_S, INTERVAL_S))
    assert report.seconds("unwanted") < 0.015, "of 0.9 s"


def test_a_pause_covers_suspended_tasks(runner):
    report = runner.record(PAUSES, "awaiting", 0.3)
    allowed_s = stretch_tolerance_s(1, poll_gap_s(0.3))
    assert report.line_seconds(PAUSES, "# paused await", "await_s") < allowed_s
    assert_within(report.line_seconds(PAUSES, "# recorded await", "await_s"), 0.3, allowed_s)


def test_a_label_has_the_waits_of_its_thread_and_the_awaits_of_its_task(runner):
    labels = labels_of(runner.record(program("label_cases"), "naps", 0.3))
    allowed_s = stretch_tolerance_s(1, poll_gap_s(0.3))
    assert_within(labels["nap"]["wall_s"], 0.3, allowed_s)
    assert_within(labels["nap"]["cpu_s"], 0, stretch_tolerance_s(1))
    assert_within(labels["napper"]["await_s"], 0.3, allowed_s)
    assert labels["napper"]["wall_s"] < allowed_s, "the idle event loop is not the task"
