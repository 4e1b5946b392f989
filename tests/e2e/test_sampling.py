"""Time is charged to the lines and stacks that used it."""

import itertools
import sys

import pytest
from harness import SCENARIOS, is_close, line_of, program
from raw_profile import RawProfile

TIMED_LINES = program("timed_lines")
THREADS = program("thread_cases")
# The sampler thread sees a change late when it has backed off, or has to wait for a core.
WALL_ERROR_S = 0.15


def calls(profile):
    """Every pair of caller and callee in the profile."""
    stacks = RawProfile(profile).cpu_by_stack()
    return {pair for stack in stacks for pair in itertools.pairwise(stack)}


@pytest.fixture(scope="module")
def timed(module_runner):
    """What the program measured for each marked line, and the report."""
    return module_runner.profiled(TIMED_LINES).json(), module_runner.report()


def test_cpu_time_goes_to_the_line_that_used_it(timed):
    taken, report = timed
    for name in ("short sum", "long sum", "first sleep", "second sleep", "third sleep"):
        assert is_close(report.line_seconds(TIMED_LINES, f"# {name}"), taken[name]["cpu_s"]), name


def test_wall_time_goes_to_each_line_in_turn(timed):
    taken, report = timed
    for name in ("short sum", "long sum", "first sleep", "second sleep", "third sleep"):
        measured = report.line_seconds(TIMED_LINES, f"# {name}", "wall_s")
        assert is_close(measured, taken[name]["wall_s"], absolute=WALL_ERROR_S), name


def test_calling_line_has_the_total_but_not_the_time_itself(timed):
    taken, report = timed
    total = report.line_seconds(TIMED_LINES, "# computing call", "total_cpu_s")
    assert is_close(total, taken["computing call"]["cpu_s"])
    assert is_close(report.line_seconds(TIMED_LINES, "# computing call"), 0)
    waited = report.line_seconds(TIMED_LINES, "# resting call", "total_wall_s")
    assert is_close(waited, taken["resting call"]["wall_s"], absolute=WALL_ERROR_S)


def test_function_has_its_qualified_name_file_and_first_line(timed):
    _, report = timed
    (function,) = [row for row in report["functions"] if row["name"].endswith("compute")]
    assert function["file"] == str(TIMED_LINES)
    assert function["line"] == line_of(TIMED_LINES, "def compute")
    if sys.version_info >= (3, 11):  # Before that, code objects hold no qualified name.
        assert function["name"] == "Job.compute"


def test_generators_and_coroutines_are_charged_under_whoever_resumed_them(runner):
    runner.assert_cpu_matches_truth(runner.record(program("resumed_frames")))
    assert calls(runner.profile) >= {
        ("consumer", "delegator"),
        ("delegator", "generator"),
        ("awaiter", "coroutine"),
        ("awaiter", "async_generator"),
    }


def test_short_threads_are_sampled(runner):
    report = runner.record(THREADS, "one_after_another", 20, 0.03)
    runner.assert_cpu_matches_truth(report, relative=0.2)


def test_threads_shorter_than_an_interval_still_count(runner):
    report = runner.record(THREADS, "one_after_another", 200, 0.002)
    assert sum(row["self_cpu_s"] for row in report["functions"]) >= runner.truth()["hot_spot"]


def test_each_of_a_hundred_threads_is_sampled(runner):
    napped_s = runner.profiled(THREADS, "hundred").json()
    report = runner.report()
    assert is_close(report.seconds("nap", "total_wall_s"), napped_s, relative=0.2)
    runner.assert_cpu_matches_truth(report, relative=0.3)


def test_native_threads_cpu_time_is_counted(runner):
    used_s = runner.profiled(THREADS, "native").json()
    assert is_close(runner.report().seconds("[native thread]"), used_s)


def test_subinterpreters_threads_are_sampled(runner):
    pytest.importorskip("_interpreters" if sys.version_info >= (3, 13) else "_xxsubinterpreters")
    runner.same_as_stock(THREADS, "subinterpreter")
    runner.assert_cpu_matches_truth()


def test_very_deep_stack_keeps_both_ends(runner):
    report = runner.record(program("deep_recursion"))
    runner.assert_cpu_matches_truth(report, relative=0.2)
    assert report.seconds("[frames omitted]") > 0


def test_odd_names_are_kept(runner):
    functions = runner.record(SCENARIOS / "odd_names.py")["functions"]
    files = {row["name"]: row["file"] for row in functions}
    assert files["caf\u00e9"] == "/nowhere/cr\u00e8me br\u00fbl\u00e9e.py"
    assert files["\u8a08\u7b97"] == "/nowhere/\u0434\u0430\u043d\u043d\u044b\u0435.py"
    assert files["\U00020000"].startswith("/nowhere/raw")
    assert files["marks"] == '/nowhere/a;b 12\n"c"\\<i>&.py'
    assert "nameless" in files
    assert any(name.startswith("long_" * 10) for name in files)


def test_freed_code_never_lends_its_name_to_new_code(runner):
    runner.profiled("--prof-rate=1000", program("code_churn"), 0).succeeded()
    made = [pair for pair in calls(runner.profile) if pair[0].startswith("made_")]
    assert len(made) >= 20
    assert [(caller, callee) for caller, callee in made if not caller.endswith(callee)] == []


@pytest.mark.parametrize("sigurg", ["untouched", "handled", "blocked"])
def test_no_impossible_stack_is_reported(runner, sigurg):
    outcome = runner.profiled("--prof-rate=1000", program("alternating_chains"), sigurg)
    assert outcome == (0, "", "")
    chains = [("<module>", "alternate", f"{x}1", f"{x}2", f"{x}3") for x in "ab"]
    possible = {chain[:depth] for chain in chains for depth in range(2, 6)}
    names = {name for chain in chains for name in chain[1:]}
    seen = {stack for stack in RawProfile(runner.profile).cpu_by_stack() if names & set(stack)}
    assert seen
    assert seen - possible == set()


@pytest.mark.parametrize("rate_hz", [100, 1000])
def test_samples_add_up_to_the_kernels_count(runner, rate_hz):
    kernel_s = runner.profiled(f"--prof-rate={rate_hz}", program("kernel_time")).json()
    report = runner.report()
    # The kernel's count includes the sampler thread, which is not sampled.
    tolerance = {"relative": 0.02, "absolute": report["profiler_cpu_s"]}
    assert is_close(RawProfile(runner.profile).sampled_cpu_s(), kernel_s, **tolerance)
    assert is_close(sum(row["self_cpu_s"] for row in report["functions"]), kernel_s, **tolerance)
    assert is_close(report["cpu_s"], kernel_s, **tolerance)
    assert 0 < report["profiler_cpu_s"] < kernel_s / 2


def test_waits_of_brief_threads_are_not_charged_to_other_code(runner):
    napped_s = runner.profiled(THREADS, "brief_naps").json()
    report = runner.report()
    assert report.seconds("brief_nap", "total_wall_s") > napped_s / 3
    assert is_close(report.seconds("hot_spot"), runner.truth()["hot_spot"], absolute=0.015)
