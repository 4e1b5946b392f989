"""profpython.record, under profpython and under stock python."""

import os
import signal
from pathlib import Path

import pytest
from harness import STOCK, aggregator_of, program, wait_until

CASES = program("record_cases")
YAMA_SCOPE = Path("/proc/sys/kernel/yama/ptrace_scope")


def command(runner, how, case):
    runner.environment["PYTHONPATH"] = str(runner.build.site_packages)
    return [STOCK, CASES, case] if how == "stock" else runner.command(*how.split()[1:], CASES, case)


def record(runner, how, case):
    outcome = runner.run(command(runner, how, case)).succeeded()
    assert outcome.stderr == ""
    return outcome


def block_report(runner, name="block"):
    report = runner.report(runner.folder / f"{name}.profpy")
    assert report["complete"]
    return report


def labels(report):
    return {row["name"] for row in report["labels"] if row["cpu_s"] > 0}


def require_readable_workers(how):
    scope = YAMA_SCOPE.read_text().strip() if YAMA_SCOPE.exists() else "0"
    if how == "stock" and scope != "0" and os.geteuid() != 0:
        pytest.skip("Yama keeps a profiler outside from reading spawned workers")


@pytest.fixture(params=["stock", "profpython"])
def how(request):
    return request.param


@pytest.mark.parametrize(
    ("how", "case"),
    [
        pytest.param("stock", "plain", marks=pytest.mark.short),
        ("stock", "interrupted_start"),
        ("profpython", "plain"),
        ("profpython --prof-paused", "plain"),
        ("profpython --prof-duration=0.001", "past_duration"),
    ],
)
def test_the_file_holds_the_block_and_nothing_is_left_changed(runner, how, case):
    record(runner, how, case)
    report = block_report(runner)
    assert report.seconds("inside") > 0
    assert (report.seconds("before"), report.seconds("after")) == (0, 0)
    assert labels(report) == {"outer", "é"}
    assert len(report["processes"]) == 1
    assert [(path.name, path.stat().st_mode & 0o777) for path in runner.folder.iterdir()] == [
        ("block.profpy", 0o600)
    ]


def test_workers_are_recorded_however_and_whenever_they_started(runner, how):
    require_readable_workers(how)
    record(runner, how, "workers")
    report = block_report(runner)
    assert min(map(report.seconds, ("inside", "in_worker", "in_subprocess"))) > 0
    assert report.seconds("after") == 0
    assert labels(report) == {"decorated"}
    workers = [row for row in report["processes"] if "worker" in row["role"]]
    assert [row["profiled"] for row in workers] == [True] * 4


def test_a_pool_of_joblib_is_seen_again_in_a_second_block(runner, how):
    pytest.importorskip("joblib")
    require_readable_workers(how)
    record(runner, how, "joblib_twice")
    first, second = block_report(runner, "first"), block_report(runner, "second")
    assert first.seconds("inside") > 0 == first.seconds("in_worker")
    assert second.seconds("in_worker") > 0 == second.seconds("after")
    assert {row["pid"] for row in second["processes"]} <= {row["pid"] for row in first["processes"]}


def test_the_block_and_its_workers_can_pause_and_resume(runner, how):
    record(runner, how, "pauses")
    report = block_report(runner)
    assert report["paused_s"] >= 0.3
    assert report.seconds("inside") > 0


def test_blocks_can_be_empty_nest_and_overlap_in_threads(runner, how):
    record(runner, how, "overlapping")
    outer, thread = block_report(runner), block_report(runner, "thread")
    assert outer.seconds("inside") > 0 == outer.seconds("in_worker")
    assert thread.seconds("in_worker") > 0
    assert block_report(runner, "empty")["elapsed_s"] < outer["elapsed_s"]


def test_neither_a_fork_that_leaves_the_block_nor_ctrl_c_ends_the_recording(runner, how):
    record(runner, how, "forks")
    assert block_report(runner).seconds("inside") > 0


def test_a_program_that_dies_leaves_a_whole_file_though_its_fork_lives(runner):
    process = runner.start(command(runner, "stock", "dies"))
    assert process.wait() == -signal.SIGKILL
    wait_until(lambda: not aggregator_of(runner.folder / "block.profpy"), "the profiler's end")
    assert block_report(runner).seconds("inside") > 0
    process.finish()


def test_a_bad_path_raises_before_the_block(runner, how):
    os.mkfifo(runner.folder / "fifo")
    assert record(runner, how, "bad_paths").stdout.splitlines() == [
        "FileNotFoundError block.profpy",
        "IsADirectoryError work",
        "OSError fifo",
    ]


def test_a_brief_command_that_would_leave_no_profile_can_record_a_block(runner):
    code = "import profpython\nwith profpython.record('block.profpy'): pass"
    runner.run([runner.launcher, "-c", code]).succeeded()
    block_report(runner)
