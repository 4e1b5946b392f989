"""Greenlets and the tasks of other event loops count as asyncio's do, and a running greenlet's
stack continues through its parents."""

import importlib.util
import re
import sysconfig

import pytest
from harness import program, wait_until

GREENLETS = program("greenlet_cases")
GROUPS = program("task_group_cases")
GROUP_CASES = {
    "trio": ("trio", ["on_trio"]),
    "trio in two threads": ("trio", ["on_trio_in_two_threads"]),
    "asyncio in Python": ("asyncio", ["on_python_tasks"]),
}
PIECE = {"WORK_PIECE_S": 0.05}


def need(library):
    """Does not import it, which takes longer than the test."""
    if importlib.util.find_spec(library) is None:
        pytest.skip(f"{library} is not installed")


def stacks(runner, metric, *options):
    """The stacks of the run, each as its frames from the outermost."""
    options = ["--format=collapsed", "--all-frames", f"--metric={metric}", *options]
    rows = runner.run_reporter(runner.profile, *options).succeeded().stdout.splitlines()
    return [row.split(";") for row in rows]


def chains(runner, path, metric, *options):
    """The same, with only the names of the program's own functions."""
    return {
        tuple(frame.split()[0].split(".")[-1] for frame in stack if f"{path.name}:" in frame)
        for stack in stacks(runner, metric, *options)
    }


def record_until_fetched(runner, path, *arguments):
    def is_fetching(report):
        return report.line_seconds(path, "# fetch", "await_s")

    return runner.record_until(is_fetching, "the wait", path, *arguments, env=PIECE)


def assert_tasks_wait_under_their_parent_and_label(runner, *arguments):
    chain = ("serve", "handle", "fetch")
    runner.record_until(
        lambda report: (
            report.line_seconds(GROUPS, "# fetch", "await_s")
            and chain in chains(runner, GROUPS, "await", "--label=request")
        ),
        "the labelled chain",
        *(GROUPS, *arguments),
    )


@pytest.mark.parametrize("case", GROUP_CASES)
def test_a_task_waits_at_its_line_under_its_parent_and_label(runner, case):
    library, arguments = GROUP_CASES[case]
    need(library)
    assert_tasks_wait_under_their_parent_and_label(runner, *arguments)


@pytest.mark.parametrize("library", ["gevent", "eventlet"])
def test_greenlets_wait_at_their_lines_and_the_hub_is_no_caller(runner, library):
    need(library)

    def has_waits(report, least_share):
        fetching_s, main_s = (
            report.line_seconds(GREENLETS, marker, "await_s")
            for marker in ("# fetch", f"# {library}'s main")
        )
        return main_s > 0 and fetching_s > least_share * report["elapsed_s"]

    process = runner.start(runner.command(GREENLETS, f"on_{library}"), env=PIECE)
    process.read_line()
    # The summary leaves out waits that are a small part of the run.
    wait_until(lambda: has_waits(runner.report(), 1.5), "the waits to outweigh the start")
    process.finish().succeeded()
    assert has_waits(runner.report(), 0)
    assert ("handle", "fetch") in chains(runner, GREENLETS, "await", "--label=request")

    def is_hubs(frame):
        return frame.split()[0].split(".")[-1] == "run" and "hub.py" in frame

    assert not any(is_hubs(frame) for stack in stacks(runner, "await") for frame in stack)
    computing = [stack for stack in stacks(runner, "cpu") if ";compute (" in ";".join(stack)]
    assert computing
    assert not any(is_hubs(frame) or "<module>" in frame for each in computing for frame in each)
    in_hub = [stack for stack in stacks(runner, "wall") if any(map(is_hubs, stack))]
    assert not any("<module>" in frame for stack in in_hub for frame in stack)
    summary = runner.run_reporter(runner.profile).stdout
    waits = summary.partition("Where it waited")[2].partition("\n\n")[0]
    assert "await" in waits
    assert not re.search(r"hub\.py|polls?\.py|Hub\.run", waits)


@pytest.mark.short
def test_a_running_greenlet_continues_through_its_parents_which_do_not_wait(runner):
    need("greenlet")
    report = record_until_fetched(runner, GREENLETS, "plain")
    computing = {chain for chain in chains(runner, GREENLETS, "cpu") if "compute" in chain}
    assert computing == {("<module>", "plain", "middle", "innermost", "compute")}
    assert not report.line_seconds(GREENLETS, "# outermost", "await_s")
    assert not report.line_seconds(GREENLETS, "# caller", "await_s")


def test_sqlalchemys_bridge_keeps_its_callers_and_waits_once(runner):
    need("sqlalchemy")
    need("greenlet")
    runner.record_until(
        lambda _report: ("query",) in chains(runner, GREENLETS, "await"),
        "the wait",
        *(GREENLETS, "bridge"),
        env=PIECE,
    )
    computing = {chain for chain in chains(runner, GREENLETS, "cpu") if "compute" in chain}
    assert computing == {("<module>", "bridge", "query", "execute", "compute")}
    assert not any("execute" in chain for chain in chains(runner, GREENLETS, "await"))


def test_a_forked_child_counts_its_own_greenlets_and_not_its_parents(runner):
    need("gevent")
    report = runner.record_until(
        lambda report: report.line_seconds(GREENLETS, "# left", "await_s"),
        "the child's wait",
        *(GREENLETS, "forking"),
    )
    _root, child = report["processes"]
    assert chains(runner, GREENLETS, "await", f"--process={child['id']}") == {("leave",)}


def test_allocations_in_a_greenlet_keep_their_own_callers(runner):
    need("greenlet")
    runner.profiled("--prof-memory", GREENLETS, "allocating").succeeded()
    callers = {chain[-2:] for chain in chains(runner, GREENLETS, "peak")}
    assert {("first_caller", "allocate"), ("second_caller", "allocate")} <= callers


def test_greenlets_are_made_and_freed_as_under_python(runner):
    need("greenlet")
    runner.same_as_stock(GREENLETS, "behaviour")


@pytest.mark.skipif(not sysconfig.get_config_var("Py_GIL_DISABLED"), reason="needs free threading")
def test_greenlets_can_be_freed_while_another_thread_collects(runner):
    need("greenlet")
    runner.profiled(GREENLETS, "freed_during_collections").succeeded()
