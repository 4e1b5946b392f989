"""profpython on a terminal: the REPL, Ctrl-C and Ctrl-Z."""

import signal

from harness import STOCK, program
from terminal import CTRL_C, CTRL_Z, Terminal

INTERRUPTIBLE = program("interruptible")


def test_repl_works_and_ends_with_a_summary(runner):
    with Terminal(runner, runner.command(quiet=False)) as terminal:
        terminal.expect(">>>")
        terminal.type("print(6 * 7_000_007)\n")
        terminal.expect("42000042")
        terminal.expect(">>>")
        terminal.type("raise SystemExit(3)\n")
        status, output = terminal.finish()
    assert status == 3
    assert "profpython-report" in output
    assert runner.report()["complete"]


def test_short_command_on_a_terminal_is_no_probe(runner):
    with Terminal(runner, [runner.launcher, "-c", "pass"]) as terminal:
        status, output = terminal.finish()
    assert status == 0
    assert "profpython-report" in output
    assert list(runner.folder.glob(".profpython/*.profpy"))


def test_ctrl_c_kills_by_signal_after_the_traceback_and_the_summary(runner, work):
    with Terminal(runner, runner.command(INTERRUPTIBLE, quiet=False)) as terminal:
        terminal.expect("waiting")
        terminal.type(CTRL_C)
        terminal.expect("KeyboardInterrupt")
        status, output = terminal.finish()
    assert status == -signal.SIGINT
    assert "profpython-report" in output
    work.assert_recorded()


def test_recording_goes_on_after_a_caught_ctrl_c(runner, work):
    with Terminal(runner, runner.command(INTERRUPTIBLE, "catch")) as terminal:
        terminal.expect("waiting")
        terminal.type(CTRL_C)
        assert terminal.finish()[0] == 0
    assert runner.truth().keys() == {"before", "after"}
    work.assert_recorded()


def test_ctrl_z_stops_the_program_but_not_the_aggregator(runner, work):
    command = [STOCK, program("job_control"), *runner.command(INTERRUPTIBLE)]
    with Terminal(runner, command) as terminal:
        terminal.expect("waiting")
        work.wait_until_recorded()
        terminal.type(CTRL_Z)
        terminal.expect("stopped by SIGTSTP")
        work.assert_recorded(is_running=True)
        terminal.type("\n")
        terminal.expect("continued")
        terminal.type("\n")
        assert terminal.finish()[0] == 0
    assert runner.truth().keys() == {"before", "after"}
    work.assert_recorded()
