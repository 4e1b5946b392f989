"""The sampler thread's figures, and profiles that travel between the two systems."""

import pytest
from harness import SCENARIOS, is_close, program, wait_until
from terminal import Terminal
from wine import CASES, COARSE_CLOCK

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


def test_each_line_has_its_cpu_and_wall_time(runner):
    taken = runner.profiled(TIMED_LINES).json()
    report = runner.report()
    for name in ("short sum", "long sum", "first sleep", "second sleep", "third sleep"):
        cpu_s, wall_s = (
            report.line_seconds(TIMED_LINES, f"# {name}", field) for field in ("cpu_s", "wall_s")
        )
        assert is_close(cpu_s, taken[name]["cpu_s"], **COARSE_CLOCK), name
        assert is_close(wall_s, taken[name]["wall_s"], relative=0.15, absolute=0.15), name


def test_a_bursts_cpu_time_does_not_go_to_the_sleep_after_it(runner):
    report = runner.record(SCENARIOS / "bursts.py")
    assert report.seconds("rest") < 0.15 * report.seconds("work")
    assert report.seconds("rest", "total_wall_s") > 0.5 * report.seconds("work")


def test_idle_threads_leave_the_busy_one_its_samples(runner):
    report = runner.record(CASES, "work_beside_idle_threads")
    assert sum("phase " in (row["file"] or "") for row in report["functions"]) >= 17


def test_waits_for_the_gil_are_told_from_sleeps(runner):
    idle_s = runner.profiled(CASES, "contend").json()
    waited = {"contender": 0, "sleeper": 0}
    for row in runner.report()["lines"]:
        if (name := row["function"].rpartition(".")[2]) in waited:
            waited[name] += row["gil_wait_s"]
    # On a busy machine they also wait for a core.
    assert 0.3 * idle_s < waited["contender"] < 1.3 * idle_s
    assert waited["sleeper"] < 0.1


def test_workers_allocations_go_to_their_line(runner):
    report = runner.record("--prof-memory", CASES, "hoarding_child")
    for field in ("allocated_bytes", "live_bytes"):
        assert is_close(report.line_seconds(CASES, "# hoarding", field), 100e6, relative=0.3)


def test_suspended_time_goes_to_the_await_line(runner):
    """Wine's server does each read of memory, so censuses are too far apart for brief awaits."""
    suspended = runner.profiled(program("await_cases"), "long_wait").json()
    measured_s = runner.report().line_seconds(program("await_cases"), "# fetch", "await_s")
    assert is_close(measured_s, suspended["fetch"], absolute=0.15)


def test_running_job_is_reported_and_watched(runner):
    job = runner.start(runner.command(CASES, "work_and_wait"))
    assert job.read_line() == "worked\r"
    wait_until(lambda: runner.report().seconds("hot_spot") > 0.3, "the work to show")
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
