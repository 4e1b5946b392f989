"""profpython.label, against the time that programs measure themselves."""

import pytest
from harness import Report, is_close, program

CASES = program("label_cases")


def labels_of(report):
    return {row["name"]: row for row in report["labels"]}


def narrowed(runner, label):
    return Report(runner.run_reporter(runner.profile, "--format=json", f"--label={label}").json())


def assert_labels_match_truth(runner):
    truth = runner.truth()
    assert truth
    for name, used in truth.items():
        measured = narrowed(runner, name).seconds("work")
        assert is_close(measured, used), f"{name} used {used:.3f} s, and has {measured:.3f} s"


def test_labels_nest_and_count_once(runner):
    labels = labels_of(runner.record(CASES, "nested"))
    assert set(labels) == {"outer", "inner", "nap"}
    assert is_close(labels["outer"]["cpu_s"], runner.truth()["outer"])
    assert labels["nap"]["cpu_s"] < 0.05
    assert labels["nap"]["wall_s"] > 0.2
    assert_labels_match_truth(runner)
    assert is_close(narrowed(runner, "inner")["cpu_s"], runner.truth()["inner"])


@pytest.mark.parametrize("case", ["threads", "decorators", "joblib_tasks"])
def test_a_label_takes_only_the_work_inside_it(runner, case):
    runner.record(CASES, case)
    assert_labels_match_truth(runner)


def test_a_label_follows_its_task_running_and_suspended(runner):
    labels = labels_of(runner.record(CASES, "tasks"))
    assert_labels_match_truth(runner)
    assert labels["napper"]["await_s"] > 0.2
    assert labels["napper"]["wall_s"] < 0.1, "the idle event loop is not the task"


@pytest.mark.parametrize("method", ["fork", "forkserver", "subprocess"])
def test_a_process_has_the_label_under_which_it_was_started(runner, method):
    runner.record(CASES, "children", method)
    assert_labels_match_truth(runner)


def test_allocations_have_labels_and_are_paused(runner):
    labels = labels_of(runner.record("--prof-memory", CASES, "allocations"))
    assert labels["small"]["allocated_bytes"] == pytest.approx(10_000_000, rel=0.02)
    assert labels["large"]["allocated_bytes"] == pytest.approx(50_000_000, rel=0.02)
    assert labels.get("paused", {}).get("allocated_bytes", 0) == 0


def test_labels_beyond_the_limit_are_counted_together(runner):
    runner.record(CASES, "endless_names")
    assert is_close(narrowed(runner, "[too many labels]").seconds("work"), runner.truth()["beyond"])


def test_an_unknown_label_is_an_error(runner):
    runner.record(CASES, "state")
    outcome = runner.run_reporter(runner.profile, "--label=absent")
    assert outcome.status == 2
    assert "absent" in outcome.stderr
