"""The sampler thread's figures, and profiles that travel between the two systems."""

from collections import Counter

import pytest
from harness import SCENARIOS, STALL_S, program, wait_until
from measured_work import LONG_SAMPLE_GAP_S
from terminal import Terminal
from tolerance import assert_within, poll_gap_s, stretch_tolerance_s
from wine import CASES

TIMED_LINES = program("timed_lines")
FORMATS = [
    "text",
    "json",
    "html",
    "speedscope",
    "pprof",
    "firefox",
    "chrome",
    "collapsed",
    "pstats",
]


def test_working_lines_have_cpu_time_and_sleeping_lines_wall_time(runner):
    report = runner.record(TIMED_LINES)
    assert report.line_seconds(TIMED_LINES, "# long sum") > 0
    assert report.line_seconds(TIMED_LINES, "# second sleep", "wall_s") > 0


@pytest.mark.accuracy
def test_each_line_has_its_cpu_and_wall_time(runner):
    taken = runner.profiled(TIMED_LINES).json()
    report = runner.report()
    for name in ("short sum", "long sum", "first sleep", "second sleep", "third sleep"):
        gaps_s = {"cpu_s": LONG_SAMPLE_GAP_S, "wall_s": poll_gap_s(taken[name]["wall_s"])}
        for field, gap_s in gaps_s.items():
            measured_s = report.line_seconds(TIMED_LINES, f"# {name}", field)
            allowed_s = stretch_tolerance_s(1, gap_s)
            assert_within(measured_s, taken[name][field], allowed_s, f"{field} of the {name}")


@pytest.mark.accuracy
def test_a_bursts_cpu_time_does_not_go_to_the_sleep_after_it(runner):
    report = runner.record(SCENARIOS / "bursts.py")
    assert report.seconds("rest") < 0.15 * report.seconds("work")
    assert report.seconds("rest", "total_wall_s") > 0.5 * report.seconds("work")


def test_idle_threads_leave_the_busy_one_its_samples(runner, work):
    report = runner.record(CASES, "work_beside_idle_threads")
    phases = sum("phase " in (row["file"] or "") for row in report["functions"])
    work.assert_share(phases, 20, 0.85)


def record_contention(runner):
    """The time for which the working threads did not run, and each function's wait for the GIL."""
    idle_s = runner.profiled(CASES, "contend").json()
    waited = Counter()
    for row in runner.report()["lines"]:
        waited[row["function"].rpartition(".")[2]] += row["gil_wait_s"]
    return idle_s, waited


def test_waits_for_the_gil_are_seen(runner):
    _, waited = record_contention(runner)
    assert waited["contender"] > 0


@pytest.mark.accuracy
def test_waits_for_the_gil_are_told_from_sleeps(runner):
    idle_s, waited = record_contention(runner)
    # They also wait for a core, beside Wine's server.
    assert 0.3 * idle_s < waited["contender"] < 1.3 * idle_s
    assert waited["sleeper"] < 0.1


def test_workers_allocations_go_to_their_line(runner):
    report = runner.record("--prof-memory", CASES, "hoarding_child")
    for field in ("allocated_bytes", "live_bytes"):
        assert report.line_seconds(CASES, "# hoarding", field) == pytest.approx(100e6, rel=0.3)


def test_suspended_time_goes_to_the_await_line(runner):
    def has_the_await(report):
        return report.line_seconds(CASES, "# awaiting", "total_await_s") > 0

    runner.record_until(has_the_await, "the await", CASES, "await_input")


@pytest.mark.accuracy
def test_await_line_has_the_time_for_which_it_was_suspended(runner):
    """Wine's server does each read of memory, so task scans are too far apart for brief awaits."""
    suspended_s = runner.profiled(program("await_cases"), "long_wait").json()["fetch"]
    measured_s = runner.report().line_seconds(program("await_cases"), "# fetch", "await_s")
    assert_within(measured_s, suspended_s, poll_gap_s(suspended_s) + STALL_S)


def test_running_job_is_reported_and_watched(runner, work):
    job = runner.start(runner.command(CASES, "work_and_wait"))
    assert job.read_line() == "worked\r"
    wait_until(lambda: runner.report().seconds("hot_spot"), "the work to show")
    work.wait_until_recorded()
    assert not runner.report()["complete"]
    with Terminal(runner, ["wine", runner.build.reporter, runner.profile, "--live"]) as terminal:
        terminal.expect("spin")
        terminal.type("q")
        assert terminal.finish()[0] == 0


@pytest.fixture(scope="module", params=["windows", "linux"])
def travelling_profile(request, module_runner, linux_build):
    launcher = module_runner.launcher if request.param == "windows" else linux_build.launcher
    name = f"{request.param}.profpy"
    module_runner.run([launcher, f"--prof-output={name}", SCENARIOS / "pool_spawn.py"]).succeeded()
    return name


@pytest.mark.parametrize("kind", FORMATS)
def test_both_systems_make_the_same_report(module_runner, linux_build, travelling_profile, kind):
    reports = []
    for reporter in (linux_build.reporter, module_runner.build.reporter):
        output = module_runner.folder / "report"
        command = [reporter, travelling_profile, f"--format={kind}", "-o", output.name]
        assert module_runner.run(command) == (0, "", "")
        reports.append(output.read_bytes())
    assert reports[0] == reports[1]


def test_binary_format_is_not_translated_on_standard_output(module_runner, travelling_profile):
    command = [module_runner.build.reporter, travelling_profile, "--format=pstats"]
    module_runner.run([*command, "-o", "named"]).succeeded()
    with (module_runner.folder / "redirected").open("wb") as file:
        module_runner.run(command, stdout=file).succeeded()
    named, redirected = (module_runner.folder / name for name in ("named", "redirected"))
    assert redirected.read_bytes() == named.read_bytes()
