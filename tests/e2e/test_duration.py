"""--prof-duration, for a run that profpython starts."""

import signal

import pytest
from harness import program, wait_until

OUTLASTS = program("outlasts_duration")
STOPPED = "Recording stopped at the end of --prof-duration"
SLEEPS = "print(flush=True); input()"


def finished_report(runner):
    wait_until(lambda: runner.profile.exists() and runner.report()["complete"], "the profile's end")
    return runner.report()


@pytest.mark.short
@pytest.mark.parametrize("options", [[], ["--prof-memory"], ["--prof-run"]], ids=str)
def test_the_profile_is_finished_while_the_program_runs_on(runner, options):
    arguments = [*options, *([runner.launcher] if "--prof-run" in options else []), OUTLASTS]
    process = runner.start(runner.command("--prof-duration=0.7", *arguments, quiet=False))
    assert process.read_line() == "over"
    report = finished_report(runner)
    finished = runner.profile.read_bytes()
    assert report["elapsed_s"] >= 0.7
    assert not any(row.get("death") or row.get("exit_status") for row in report["processes"])

    outcome = process.finish("\n")
    assert (outcome.status, outcome.stdout.split()) == (3, ["False"] * 5)
    assert len(outcome.messages) == 1, "only the summary's heading"
    assert outcome.stderr.count(STOPPED) == 1
    assert runner.profile.read_bytes() == finished
    assert not list(runner.folder.iterdir()), "a later child has started a run of its own"
    runner.final_report()


def test_a_root_that_is_killed_later_has_its_summary(runner):
    command = runner.command("-c", SLEEPS, quiet=False)
    process = runner.start(command, env={"PROFPYTHON_DURATION": 0.3})
    process.read_line()
    (root,) = finished_report(runner)["processes"]
    assert root["exit_status"] is None
    process.send_signal(signal.SIGTERM)
    process.wait()
    assert process.finish().stderr.count(STOPPED) == 1


def test_a_program_that_ends_sooner_is_recorded_as_usual(runner):
    outcome = runner.profiled("--prof-duration=1000", program("one_hot_spot"), 0.05, quiet=False)
    assert STOPPED not in outcome.succeeded().stderr
    assert [row["exit_status"] for row in runner.final_report()["processes"]] == [0]


def test_the_shortest_duration_gives_a_whole_profile(runner):
    report = runner.record("--prof-duration=0.001", program("one_hot_spot"), 0.05)
    assert report["complete"]


def test_a_later_python_can_still_import_the_module(runner, stock_python_on_path):
    script = 'read line; python3 -c "import profpython; print(profpython.active())"'
    process = runner.start(runner.command("--prof-duration=0.1", "--prof-run", "sh", "-c", script))
    finished_report(runner)
    assert process.finish("\n").succeeded().stdout == "False\n"
