"""Reports on a job that is still running, and --live."""

import re
import signal

import pytest
from harness import program, wait_until
from terminal import CTRL_C, Terminal

ENTER_FULL_SCREEN, LEAVE_FULL_SCREEN = "\x1b[?1049h", "\x1b[?1049l"


def start_job(runner):
    job = runner.start(runner.command(program("works_then_waits")))
    assert job.read_line() == "worked"
    return job


@pytest.fixture(scope="module")
def waiting(module_runner):
    """A runner whose job goes on until the last test has ended."""
    job = start_job(module_runner)
    wait_until(lambda: module_runner.report().seconds("spin"), "the child's work")
    yield module_runner
    job.finish().succeeded()


def live(runner, *options):
    return [runner.build.reporter, runner.profile, "--live", *options]


def test_report_has_all_that_was_done_so_far(runner, work):
    job = start_job(runner)
    work.wait_until_recorded()
    outcome = runner.run_reporter(runner.profile, "--format=json")
    assert "still recording" in outcome.stderr
    assert outcome.json()["complete"] is False
    job.finish().succeeded()
    work.assert_recorded()


@pytest.mark.parametrize("name", ["text", "html", "speedscope", "firefox", "chrome", "collapsed"])
def test_other_formats_work_too(waiting, name):
    outcome = waiting.run_reporter(waiting.profile, f"--format={name}").succeeded()
    assert ("</html>" if name == "html" else "works_then_waits.py") in outcome.stdout


@pytest.mark.parametrize("key", ["q", CTRL_C])
def test_live_view_answers_keys_and_restores_the_terminal(waiting, key):
    with Terminal(waiting, live(waiting)) as terminal:
        terminal.expect(ENTER_FULL_SCREEN)
        terminal.expect("Hottest functions")
        terminal.expect("spin")
        assert not terminal.echoes()
        terminal.type("lm")
        terminal.expect("Hottest lines")
        terminal.expect("wall time")
        terminal.type(key)
        status, rest = terminal.finish()
        assert terminal.echoes()
    assert status == 0
    assert rest.endswith(LEAVE_FULL_SCREEN)


def test_live_view_in_a_pipe_is_plain_and_stops_at_a_signal(waiting):
    watcher = waiting.start(live(waiting, "--process=2"))
    assert "cores busy now" in watcher.read_line()
    watcher.send_signal(signal.SIGTERM)
    text = watcher.finish().succeeded().stdout
    assert "\x1b" not in text
    assert re.search(r"\d%.* spin ", text)
    assert not re.search(r"\bmain\b", text)


def test_live_view_ends_with_the_run_and_leaves_its_summary(runner):
    job = start_job(runner)
    with Terminal(runner, live(runner)) as terminal:
        terminal.expect("cores busy now")
        job.finish().succeeded()
        terminal.expect(LEAVE_FULL_SCREEN)
        status, rest = terminal.finish()
    assert status == 0
    assert "the run has ended" in rest
    assert "Hottest functions" in rest
