"""Under a container's limits, namespaces and kernel, nothing is lost, and nothing is invented."""

import signal

import pytest
from confinement import (
    as_pid_1,
    as_pid_1_without_own_proc,
    in_gvisor,
    with_limit,
    with_seccomp,
)
from harness import INTERVAL_S, STOCK, program, wait_until

CASES = program("container_cases")
BALLAST_BYTES = 64 << 20
FEW_DESCRIPTORS = 32
WORKER_COUNT = 40


def test_more_workers_than_descriptors_are_all_recorded(runner, work):
    def has_all_with_memory(report):
        rows = [row for row in report["processes"] if row["profiled"]]
        return sum("peak_resident_bytes" in row for row in rows) == WORKER_COUNT + 1

    limit = with_limit("NOFILE", FEW_DESCRIPTORS)
    report = runner.record_until(
        has_all_with_memory, "every worker", CASES, "crowd", WORKER_COUNT, under=limit
    )
    assert report["complete"]
    deaths = [row["death"]["signal"] for row in report["processes"] if "death" in row]
    assert deaths == [signal.SIGKILL]
    work.assert_recorded()


def test_workers_that_find_no_descriptor_at_all_are_a_loss(runner):
    under = [
        *with_limit("NOFILE", FEW_DESCRIPTORS),
        *with_seccomp("errno", ["close_range", "unshare"]),
    ]
    report = runner.record_until(
        lambda report: "losses" in report, "the loss", CASES, "crowd", WORKER_COUNT, under=under
    )
    assert not report["complete"]
    assert [loss["cause"] for loss in report["losses"]] == ["descriptor_limit"]


@pytest.mark.parametrize("entrant", ["root", "descendant", "descendant_with_own_proc"])
def test_new_pid_namespace_has_the_right_processes_and_memory(runner, entrant):
    namespace = as_pid_1() if entrant.endswith("own_proc") else as_pid_1_without_own_proc()
    under, before = (namespace, [])
    if entrant != "root":
        under, before = ([], ["--prof-run", *namespace, runner.launcher])

    def has_large_child(report):
        rows = [row for row in report["processes"] if row["argv"][-1:] == ["hold_ballast"]]
        return any(row.get("peak_resident_bytes", 0) > BALLAST_BYTES for row in rows)

    arguments = [*before, CASES, "shell_with_large_child"]
    report = runner.record_until(has_large_child, "the child's memory", *arguments, under=under)
    assert report["complete"]
    rows = [row for row in report["processes"] if row["pid"] != 0]
    assert len(rows) == (3 if entrant == "root" else 5)
    parent, shell, child = rows[-3:]
    assert (parent["profiled"], shell["role"], child["profiled"]) == (True, "sh", True)
    assert (shell["parent_id"], child["parent_id"]) == (parent["id"], shell["id"])


def test_gvisor_gives_each_process_its_pid_and_the_root_its_summary(runner):
    """Its CPU clocks run on while a thread has no core, so no amount of them ensures a sample."""
    names = ("in_root", "in_forked_child", "in_spawned_child")
    command = runner.command(program("three_until_told"), quiet=False)
    root = runner.start([*in_gvisor(runner), *command])
    root.read_line()
    wait_until(lambda: all(map(runner.report().seconds, names)), "a sample of each process")
    outcome = root.finish().succeeded()
    assert "profpython-report" in outcome.stderr
    assert outcome.messages[1:] == []
    report = runner.report()
    assert report["complete"]
    measured_s = {row["pid"]: row["cpu_s"] for row in report["processes"] if row["profiled"]}
    used_s = {pid: seconds for _name, seconds, pid in runner.truth_entries()}
    assert len(used_s) == 3
    assert measured_s.keys() == used_s.keys()
    assert all(measured_s[pid] >= used_s[pid] - 2 * INTERVAL_S for pid in used_s)


def test_gvisor_has_allocations_recorded_and_no_untouched_reserve(runner):
    code = "import mmap; kept = bytes(30_000_000), mmap.mmap(-1, 2**30, mmap.MAP_PRIVATE, 0)"
    runner.profiled("--prof-memory", "-c", code, under=in_gvisor(runner)).succeeded()
    held = sum(row.get("live_bytes", 0) for row in runner.report()["lines"])
    assert held == pytest.approx(30_000_000, abs=3_000_000)


def test_gvisor_refuses_another_user_who_is_no_part_of_the_run(runner):
    """The root says where its pipe is, and ends when the other side of the pipeline has asked."""
    root = "import os; print(os.environ['PROFPYTHON_RUN'].split(':')[1], flush=True); open('asked')"
    ask = f"{STOCK} -S {CASES} ask_as_two_users {runner.profile}"
    script = f'cd /dev/shm; mkfifo asked; "$@" | ({ask}; : >asked)'
    under = [*in_gvisor(runner), "sh", "-c", script, "sh"]
    assert runner.profiled("-S", "-c", root, under=under) == (0, "answered\nrefused\n", "")


def test_profile_is_complete_though_the_container_ends_before_the_helpers(runner, work):
    under = [*as_pid_1(), "sh", "-c", '"$@"; true', "sh"]
    assert runner.profiled(CASES, "with_helpers", under=under) == (0, "", "")
    report = runner.report()
    assert report["complete"]
    assert report.seconds("task") > 0


def test_profile_is_cut_off_if_the_container_ends_before_a_worker(runner):
    under = [*as_pid_1(), "sh", "-c", '"$@"; true', "sh"]
    runner.profiled(CASES, "with_worker_left", under=under).succeeded()
    assert not runner.report()["complete"]
