"""profpython's own options and variables, and where its profile and summary go."""

import platform
import re
import socket
import stat
import time

import pytest
from confinement import after_shell
from harness import program
from raw_profile import RawProfile

BRIEF_WORK = [program("one_hot_spot"), "0.05"]
RUN_ARGUMENTS = "import subprocess, sys; subprocess.run([sys.executable, *sys.argv[1:]])"


def assert_refused(outcome, culprit):
    assert (outcome.status, outcome.stdout) == (2, "")
    assert outcome.stderr.splitlines() == outcome.messages
    (message,) = outcome.messages
    assert culprit in message


def default_profiles(runner):
    return list(runner.folder.glob(".profpython/*.profpy"))


def test_version_names_the_embedding_and_the_interpreter(runner):
    (line,) = runner.run([runner.launcher, "--prof-version"]).succeeded().stdout.splitlines()
    assert re.search(r"\b(linked|hosted)\b", line)
    assert platform.python_version() in line
    assert not list(runner.folder.iterdir())


def test_help_lists_the_options(runner):
    outcome = runner.run([runner.launcher, "--prof-help"]).succeeded()
    for name in ("output", "quiet", "rate", "off", "version"):
        assert f"--prof-{name}" in outcome.stdout
    assert not list(runner.folder.iterdir())


@pytest.mark.parametrize(
    "option", ["bogus", "rate", "rate=", "rate=0", "rate=1001", "rate=-5", "rate=10x", "output"]
)
def test_wrong_option_is_one_line_and_status_2(runner, option):
    outcome = runner.run([runner.launcher, f"--prof-{option}", *BRIEF_WORK])
    assert_refused(outcome, f"--prof-{option.partition('=')[0]}")
    assert not list(runner.folder.iterdir())


@pytest.mark.parametrize("value", ["", "0", "-1", ".", "5s", "nan", "1e3", "9" * 30])
def test_senseless_duration_is_one_line_and_status_2(runner, value):
    outcome = runner.run([runner.launcher, f"--prof-duration={value}", *BRIEF_WORK])
    assert_refused(outcome, "--prof-duration")
    assert not list(runner.folder.iterdir())


@pytest.mark.parametrize("value", ["fast", "0", "99999999999999999999"])
def test_wrong_variable_is_one_line_and_status_2(runner, value):
    outcome = runner.run([runner.launcher, *BRIEF_WORK], env={"PROFPYTHON_RATE": value})
    assert_refused(outcome, "PROFPYTHON_RATE")


@pytest.mark.parametrize("output", ["plain-file/run.profpy", "/proc/run.profpy", "/proc"])
def test_unwritable_output_is_one_line_and_status_2(runner, output):
    (runner.folder / "plain-file").touch()
    assert_refused(runner.run([runner.launcher, f"--prof-output={output}", *BRIEF_WORK]), output)


def test_variables_set_what_options_set(runner):
    variables = {"PROFPYTHON_OUTPUT": runner.profile, "PROFPYTHON_QUIET": 1, "PROFPYTHON_RATE": 250}
    assert runner.run([runner.launcher, *BRIEF_WORK], env=variables) == (0, "done\n", "")
    assert RawProfile(runner.profile).rate_hz == 250


def test_option_overrides_its_variable(runner):
    runner.profiled("--prof-rate=1000", *BRIEF_WORK, env={"PROFPYTHON_RATE": 250}).succeeded()
    assert RawProfile(runner.profile).rate_hz == 1000


def test_children_inherit_the_rate(runner):
    report = runner.record("--prof-rate=5", "-c", RUN_ARGUMENTS, program("one_hot_spot"), "0.4")
    child = report["processes"][1]
    assert RawProfile(runner.profile).cpu_sample_count(child["pid"]) <= child["cpu_s"] * 25


@pytest.mark.parametrize(
    ("options", "variables"),
    [(["--prof-off"], {}), ([], {"PROFPYTHON_OFF": 1})],
    ids=["option", "variable"],
)
def test_off_records_nothing_in_children_either(runner, options, variables):
    outcome = runner.run([runner.launcher, *options, program("three_processes")], env=variables)
    assert outcome == (0, "0 0\n", "")
    assert not list(runner.folder.iterdir())


def test_off_starts_no_thread(runner):
    code = "import os; print(len(os.listdir('/proc/self/task')))"
    assert runner.run([runner.launcher, "--prof-off", "-c", code]) == (0, "1\n", "")


def test_only_the_root_prints_a_summary_and_writes_a_profile(runner):
    outcome = runner.run([runner.launcher, program("three_processes")]).succeeded()
    assert outcome.stdout == "0 0\n"
    assert outcome.stderr.count("profpython-report") == 1
    (profile,) = default_profiles(runner)
    assert len(runner.report(profile)["processes"]) == 3


def test_summary_comes_after_all_of_the_programs_output(runner):
    code = "import atexit; atexit.register(print, 'last words')"
    outcome = runner.profiled("-c", code, quiet=False, under=after_shell("exec 2>&1"))
    assert outcome.stdout.startswith("last words\n")
    assert "profpython-report" in outcome.stdout


def test_default_folder_ignores_itself_in_git(runner):
    runner.run([runner.launcher, *BRIEF_WORK]).succeeded()
    assert "*" in (runner.folder / ".profpython" / ".gitignore").read_text().splitlines()


def test_each_root_makes_its_own_profile_in_an_output_folder(runner):
    command = [runner.launcher, f"--prof-output={runner.folder}", *BRIEF_WORK]
    roots = [runner.start(command) for _ in range(2)]
    for root in roots:
        root.finish().succeeded()
        (profile,) = runner.folder.glob(f"*-{root.pid}.profpy")
        assert "-one_hot_spot" in profile.name
        assert socket.gethostname().partition(".")[0] in profile.name
    assert len(list(runner.folder.iterdir())) == 2


def test_relative_output_stays_put_when_the_program_changes_folder(runner):
    code = "import os; os.chdir('/')"
    runner.run([runner.launcher, "--prof-output=run.profpy", "-c", code]).succeeded()
    assert runner.report(runner.folder / "run.profpy")["complete"]


def test_output_option_starts_a_new_run_inside_another(runner, work):
    inner = runner.folder / "inner.profpy"
    outer = runner.record("-c", RUN_ARGUMENTS, f"--prof-output={inner}", program("three_processes"))
    work.assert_recorded(inner)
    assert outer.seconds("burn") == 0


def test_output_variable_starts_no_new_run_in_children(runner):
    command = [runner.launcher, program("three_processes")]
    runner.run(command, env={"PROFPYTHON_OUTPUT": runner.folder}).succeeded()
    (profile,) = runner.folder.iterdir()
    assert len(runner.report(profile)["processes"]) == 3


def test_ticket_of_a_finished_run_does_not_stop_the_program(runner):
    ticket = runner.profiled("-c", "import os; print(os.environ['PROFPYTHON_RUN'])").stdout.strip()
    runner.final_report()
    for value in (ticket, "nonsense"):
        outcome = runner.run([runner.launcher, *BRIEF_WORK], env={"PROFPYTHON_RUN": value})
        assert outcome[:2] == (0, "done\n")


def test_probe_prints_nothing_and_leaves_nothing(runner):
    start = time.monotonic()
    outcome = runner.run([runner.launcher, "-c", "print(1)"])
    if time.monotonic() - start >= 1:
        pytest.skip("the machine is too busy for a run of under a second")
    assert outcome == (0, "1\n", "")
    assert not list(runner.folder.iterdir())


def test_command_of_over_a_second_is_no_probe(runner):
    outcome = runner.run([runner.launcher, "-c", "import time; time.sleep(1.2)"]).succeeded()
    assert "profpython-report" in outcome.stderr
    (profile,) = default_profiles(runner)
    assert runner.report(profile)["elapsed_s"] >= 1.2


def test_only_its_user_can_read_a_profile(runner):
    no_mask = after_shell("umask 0")
    runner.profile.touch()
    runner.profile.chmod(0o666)
    runner.profiled(*BRIEF_WORK, under=no_mask).succeeded()
    runner.run([*no_mask, runner.launcher, *BRIEF_WORK]).succeeded()
    (default,) = default_profiles(runner)
    assert {stat.S_IMODE(path.stat().st_mode) for path in (runner.profile, default)} == {0o600}
