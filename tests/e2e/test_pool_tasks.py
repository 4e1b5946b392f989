"""The tasks of pools: their counts, the lines that submitted them, and their labels."""

import functools

import pytest
from harness import line_of, program, wait_until

PROGRAM = program("pool_tasks")
TASK_S = 0.012
COUNTS = {"one_by_one": 5, "in_chunks": 9, "decorated": 3}


def tasks_of(report):
    return {task["function"]: task for task in report["tasks"]}


@pytest.mark.parametrize(
    ("kind", "marker"),
    [
        ("Pool", "Pool"),
        pytest.param("spawned Pool", "Pool", marks=pytest.mark.short),
        ("ThreadPool", "Pool"),
        pytest.param("ProcessPoolExecutor", "Executor", marks=pytest.mark.short),
        pytest.param("ThreadPoolExecutor", "Executor", marks=pytest.mark.short),
        ("joblib", "joblib"),
        ("threading joblib", "joblib"),
    ],
)
def test_each_call_is_a_task_with_the_line_that_submitted_it(runner, kind, marker):
    tasks = tasks_of(runner.record(PROGRAM, kind))
    assert {name: task["count"] for name, task in tasks.items()} == COUNTS
    for name, task in tasks.items():
        assert task["file"] == str(PROGRAM)
        assert task["submitted_at"]["line"] == line_of(PROGRAM, f"# {marker}'s {name}")
        assert task["total_s"] >= task["count"] * TASK_S
        assert task["queued_s"] > 0
        assert not task["estimated"]
        assert task["unfinished"] == 0


def test_a_task_has_the_label_of_its_submission_and_not_of_its_pool(runner):
    def has_time(name):
        """Each label has the name of its task's function."""
        is_known = any(label["name"] == name for label in runner.report()["labels"])
        return is_known and runner.label_report(name).seconds(name, "total_wall_s") > 0

    names = ("first", "second")
    job = runner.start(runner.command(PROGRAM, "labels"))
    runner.wait_for_root()
    for name in names:
        wait_until(functools.partial(has_time, name), f"the time of the {name} task")
        job.write_line()
    job.finish().succeeded()
    for name in names:
        assert set(tasks_of(runner.label_report(name))) == {name}


def test_tiny_tasks_are_estimates(runner):
    task = tasks_of(runner.record(PROGRAM, "tiny"))["tiny"]
    assert task["count"] == 3000
    assert task["estimated"]


def test_the_task_in_which_a_worker_exits_is_unfinished(runner):
    source = """if True:
        import concurrent.futures, multiprocessing, os
        def leave():
            os._exit(3)
        with concurrent.futures.ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
            pool.submit(leave).exception()
    """
    task = tasks_of(runner.record("-c", source))["leave"]
    assert (task["count"], task["unfinished"]) == (1, 1)
