"""Time is charged to the lines and stacks that used it."""

import itertools
import sys

import pytest
from harness import SCENARIOS, is_close, line_of, program
from raw_profile import RawProfile
from stacks import read_samples

TIMED_LINES = program("timed_lines")
THREADS = program("thread_cases")


def calls(profile):
    """Every pair of caller and callee in the profile."""
    stacks = RawProfile(profile).cpu_by_stack()
    return {pair for stack in stacks for pair in itertools.pairwise(stack)}


def assert_churn_is_named_right(runner):
    """For a run of code_churn.py at the highest rate, which gives it over 100 samples."""
    made = [pair for pair in calls(runner.profile) if pair[0].startswith("made_")]
    assert len(made) >= 20
    assert [(caller, callee) for caller, callee in made if not caller.endswith(callee)] == []


@pytest.mark.short
def test_each_line_has_its_own_kind_of_time_and_its_caller_the_total(runner):
    report = runner.record(TIMED_LINES)

    def seconds(field, *names):
        return [report.line_seconds(TIMED_LINES, f"# {name}", field) for name in names]

    sums = seconds("cpu_s", "short sum", "long sum")
    sleeps = seconds("blocked_s", "first sleep", "second sleep", "third sleep")
    assert min(sums + sleeps) > 0
    assert seconds("total_cpu_s", "computing call")[0] >= sum(sums) - 1e-6
    assert seconds("total_wall_s", "resting call")[0] >= sum(sleeps) - 1e-6

    (function,) = [row for row in report["functions"] if row["name"].endswith("compute")]
    assert function["file"] == str(TIMED_LINES)
    assert function["line"] == line_of(TIMED_LINES, "def compute")
    if sys.version_info >= (3, 11):  # Before that, code objects hold no qualified name.
        assert function["name"] == "Job.compute"


@pytest.mark.short
def test_generators_and_coroutines_are_charged_under_whoever_resumed_them(runner, work):
    runner.profiled(program("resumed_frames")).succeeded()
    work.assert_recorded()
    assert calls(runner.profile) >= {
        ("consumer", "delegator"),
        ("delegator", "generator"),
        ("awaiter", "coroutine"),
        ("awaiter", "async_generator"),
    }


@pytest.mark.short
def test_short_threads_are_sampled(runner, work):
    runner.profiled(THREADS, "one_after_another", 20, 0.03).succeeded()
    work.assert_recorded()


def test_threads_shorter_than_an_interval_still_count(runner):
    report = runner.record(THREADS, "one_after_another", 200, 0.002)
    assert sum(row["self_cpu_s"] for row in report["functions"]) >= runner.truth()["hot_spot"]


def test_each_of_a_hundred_threads_is_sampled(runner):
    def has_all(_report):
        rows = read_samples(runner, metric="wall")
        return len({thread for _, thread, stack, _ in rows if "held_thread" in stack}) == 100

    runner.record_until(has_all, "a hundred threads", THREADS, "hundred_held")


def test_native_threads_cpu_time_is_counted(runner, work):
    work.lengthen()
    used_s = runner.profiled(THREADS, "native").json()
    measured_s = runner.report().seconds("[native thread]")
    assert measured_s >= used_s - 0.001
    work.assert_matches(measured_s, used_s)


@pytest.mark.short
def test_subinterpreters_threads_are_sampled(runner, work):
    pytest.importorskip("_interpreters" if sys.version_info >= (3, 13) else "_xxsubinterpreters")
    runner.same_as_stock(THREADS, "subinterpreter")
    work.assert_recorded()


@pytest.mark.short
def test_very_deep_stack_keeps_both_ends(runner, work):
    work.lengthen()
    report = runner.record(program("deep_recursion"))
    work.assert_recorded()
    assert report.seconds("[frames omitted]") > 0


@pytest.mark.short
def test_odd_names_are_kept(runner):
    functions = runner.record(SCENARIOS / "odd_names.py", env={"WORK_PIECE_S": 0.05})["functions"]
    files = {row["name"]: row["file"] for row in functions}
    assert files["caf\u00e9"] == "/nowhere/cr\u00e8me br\u00fbl\u00e9e.py"
    assert files["\u8a08\u7b97"] == "/nowhere/\u0434\u0430\u043d\u043d\u044b\u0435.py"
    assert files["\U00020000"].startswith("/nowhere/raw")
    assert files["marks"] == '/nowhere/a;b 12\n"c"\\<i>&.py'
    assert "nameless" in files
    assert any(name.startswith("long_" * 10) for name in files)


@pytest.mark.short
def test_freed_code_never_lends_its_name_to_new_code(runner):
    runner.profiled("--prof-rate=1000", program("code_churn"), 0).succeeded()
    assert_churn_is_named_right(runner)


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
