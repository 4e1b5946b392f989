"""Every process of a run is in its profile, under its parent, and in no other run's."""

import os

import pytest
from extension_builder import build_library
from harness import aggregator_of, program

NAMED_WORK = program("named_work")


def names_of_work(report):
    return {name for name in ("left", "right") if report.seconds(name) > 0}


def run_together(runner, outputs):
    """Two runs that are alive at the same time, and work in `left` and in `right`."""
    roots = []
    for name, output in zip(("left", "right"), outputs, strict=True):
        roots.append(runner.start([runner.launcher, f"--prof-output={output}", NAMED_WORK, name]))
        roots[-1].read_line()
    for root in roots:
        root.write_line()
    return [root.finish() for root in roots]


def test_each_process_is_under_the_one_that_started_it(runner):
    outcome = runner.profiled(program("family_tree"), "root").succeeded()
    pids = {name: int(pid) for name, pid in map(str.split, outcome.stdout.splitlines())}
    processes = runner.report()["processes"]
    rows = [row for row in processes if row["profiled"]]
    assert len({row["id"] for row in rows}) == len(rows) == len(pids)

    def row_of(name, last_argument):
        (row,) = [r for r in rows if (r["pid"], r["argv"][-1]) == (pids[name], last_argument)]
        return row

    root, forked = row_of("root", "root"), row_of("forked", "root")
    spawned, replaced = row_of("spawned", "spawned"), row_of("replaced", "replaced")
    assert root["parent_id"] is None
    assert forked["parent_id"] == root["id"]
    assert spawned["parent_id"] == forked["id"]
    assert replaced["parent_id"] == spawned["id"]
    parent_id = row_of("behind_shell", "behind_shell")["parent_id"]
    parents_of_shells = {row["id"]: row["parent_id"] for row in processes if row["role"] == "sh"}
    assert parents_of_shells.get(parent_id, parent_id) == root["id"]  # If the shell was seen.


def test_root_keeps_the_pid_that_its_caller_got(runner):
    root = runner.start(runner.command("-c", "import os; print(os.getpid())"))
    assert root.finish().json() == root.pid
    assert [row["pid"] for row in runner.report()["processes"]] == [root.pid]


def test_time_before_exec_is_not_counted_again_after_it(runner):
    code = "import os, sys, _truth; _truth.spin(0.4); os.execl(sys.executable, sys.executable, '-')"
    before, after = runner.record("-c", code, cwd=NAMED_WORK.parent)["processes"]
    assert before["cpu_s"] >= 0.39 > after["cpu_s"]


@pytest.mark.parametrize("way", ["direct", "behind-shell"])
def test_child_that_outlives_the_root_is_recorded_to_its_end(runner, work, way):
    read_end, write_end = os.pipe()
    with open(read_end) as held, open(write_end, "w"):
        outcome = runner.profiled(program("leaves_a_child"), way, stdin=held, quiet=False)
        assert "still" in outcome.succeeded().stderr
        assert aggregator_of(runner.profile)
        assert not runner.report()["complete"]
    assert runner.final_report()["complete"]
    work.assert_recorded()


def test_two_runs_at_once_never_mix(runner):
    outputs = [runner.folder / "left.profpy", runner.folder / "right.profpy"]
    for outcome, output in zip(run_together(runner, outputs), outputs, strict=True):
        outcome.succeeded()
        report = runner.report(output)
        assert names_of_work(report) == {output.stem}
        assert len(report["processes"]) == 2


def test_two_runs_with_one_output_leave_one_whole_profile(runner):
    run_together(runner, [runner.profile] * 2)
    report = runner.final_report()
    assert report["complete"]
    assert len(names_of_work(report)) == 1


def test_existing_profile_is_replaced_whole(runner):
    runner.profiled(NAMED_WORK, "left").succeeded()
    with runner.profile.open("rb") as reader:
        old = runner.profile.read_bytes()
        report = runner.record("-c", "pass")
        assert reader.read() == old
    assert report["complete"]
    assert not names_of_work(report)


@pytest.mark.parametrize("argument", ["--prof-rate=0", "missing.py", "-V"])
def test_existing_profile_is_kept_if_no_program_runs(runner, argument):
    runner.profiled("-c", "pass").succeeded()
    old = runner.profile.read_bytes()
    runner.profiled(argument)
    assert runner.profile.read_bytes() == old


def test_child_with_an_emptied_environment_joins_before_its_parent_has_connected(runner):
    if runner.build.is_sanitized:
        pytest.skip("ASan's library must be loaded first")
    slow = {"LD_PRELOAD": build_library(runner.base, "slow_connect")}
    code = "import subprocess, sys; subprocess.run([sys.executable, '-c', ''], env={})"
    assert runner.profiled("-c", code, env=slow) == (0, "", "")
    assert [row["profiled"] for row in runner.report()["processes"]] == [True, True]
