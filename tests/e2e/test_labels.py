"""profpython.label, against the time that programs measure themselves."""

import pytest
from harness import program

CASES = program("label_cases")


def labels_of(report):
    return {row["name"]: row for row in report["labels"]}


def pieces_in(report):
    """The names of the program's functions that work. Each lists the labels that it runs under."""
    return {row["name"] for row in report["functions"] if row["name"].startswith("under")}


def assert_labels_match_truth(runner, work):
    logged = [name for name, _seconds, _pid in runner.truth_entries()]
    assert logged
    pieces = pieces_in(runner.report())
    for label, used_s in runner.truth().items():
        report = runner.label_report(label)
        assert pieces_in(report) == {name for name in pieces if label in name.split("_")}
        work.assert_matches(report.seconds("work"), used_s, logged.count(label), label)


@pytest.mark.short
def test_labels_nest_and_count_once(runner, work):
    report = runner.record(CASES, "nested")
    labels = labels_of(report)
    assert set(labels) == {"outer", "inner"}
    assert pieces_in(report) == {"under", "under_outer", "under_outer_inner"}
    assert_labels_match_truth(runner, work)
    for name, pieces in (("outer", 2), ("inner", 1)):
        assert labels[name]["cpu_s"] == runner.label_report(name)["cpu_s"]
        work.assert_matches(labels[name]["cpu_s"], runner.truth()[name], pieces, name)


@pytest.mark.short
def test_a_label_has_the_waits_of_its_thread_and_the_awaits_of_its_task(runner):
    def has_both(report):
        labels = labels_of(report)
        return labels.get("nap", {}).get("wall_s") and labels.get("napper", {}).get("await_s")

    runner.record_until(has_both, "the time of both labels", CASES, "naps")
    assert runner.label_report("napper").seconds("select", "total_wall_s") == 0, "the idle loop"


@pytest.mark.parametrize(
    "case",
    [
        *(pytest.param(case, marks=pytest.mark.short) for case in ("threads", "tasks")),
        "decorators",
        "joblib_tasks",
    ],
)
def test_a_label_takes_only_the_work_inside_it(runner, work, case):
    runner.record(CASES, case)
    assert_labels_match_truth(runner, work)


@pytest.mark.parametrize("method", ["fork", "forkserver", "subprocess"])
def test_a_process_has_the_label_under_which_it_was_started(runner, work, method):
    runner.record(CASES, "children", method)
    assert_labels_match_truth(runner, work)


def test_allocations_have_labels_and_are_paused(runner):
    labels = labels_of(runner.record("--prof-memory", CASES, "allocations"))
    assert labels["small"]["allocated_bytes"] == pytest.approx(10_000_000, rel=0.02)
    assert labels["large"]["allocated_bytes"] == pytest.approx(50_000_000, rel=0.02)
    assert labels.get("paused", {}).get("allocated_bytes", 0) == 0


def test_labels_beyond_the_limit_are_counted_together(runner, work):
    runner.record(CASES, "endless_names")
    measured_s = runner.label_report("[too many labels]").seconds("under_beyond")
    work.assert_matches(measured_s, runner.truth()["beyond"])


def test_an_unknown_label_is_an_error(runner):
    runner.record(CASES, "state")
    outcome = runner.run_reporter(runner.profile, "--label=absent")
    assert outcome.status == 2
    assert "absent" in outcome.stderr
