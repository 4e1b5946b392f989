"""A root that is killed still gets its summary, and its caller waits for nothing else."""

import os
import signal
from pathlib import Path

import pytest
from confinement import after_shell, with_limit
from harness import aggregator_of, wait_until
from terminal import Terminal

WAIT = "print('ready', flush=True); import sys; sys.stdin.read()"
SUMMARY_END = "More: profpython-report"


def start(runner, code, under=(), **settings):
    """Returns once the aggregator knows the root."""
    process = runner.start([*under, *runner.command("-c", code, quiet=False)], **settings)
    process.read_line()
    runner.wait_for_root()
    return process


@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP", "SIGKILL", "SIGSEGV"])
def test_root_that_a_signal_ends_has_its_status_and_one_summary(runner, name):
    no_core = with_limit("CORE", 0)
    process = start(runner, WAIT, no_core, env=runner.asan_option("handle_segv=0"))
    process.send_signal(signal.Signals[name])
    outcome = process.finish()
    assert outcome.status == -signal.Signals[name]
    assert outcome.stderr.count(SUMMARY_END) == 1
    assert runner.report()["complete"]


def test_summary_and_end_of_stderr_do_not_wait_for_a_child_that_lives_on(runner):
    code = f"import os, sys\nif not os.fork(): os.close(2); sys.stdin.read(); os._exit(0)\n{WAIT}"
    process = start(runner, code)
    wait_until(lambda: len(runner.report()["processes"]) == 2, "the child")
    process.terminate()
    assert "1 process is still running" in process.stderr.read()


def test_stderr_ends_when_a_living_root_closes_it(runner):
    process = start(runner, f"import os; os.close(2); {WAIT}")
    assert process.stderr.read() == ""
    assert process.poll() is None


@pytest.mark.parametrize("is_supervised", [False, True], ids=["python", "supervisor"])
def test_stopped_aggregator_does_not_hold_stderr_open(runner, is_supervised):
    arguments = ["--prof-run", "cat"] if is_supervised else ["-c", "import sys; sys.stdin.read()"]
    process = runner.start(runner.command(*arguments, quiet=False))
    runner.wait_for_root()
    aggregator = aggregator_of(runner.profile)
    os.kill(aggregator, signal.SIGSTOP)
    try:
        wait_until(
            lambda: "(stopped)" in Path(f"/proc/{aggregator}/status").read_text(), "the stop"
        )
        assert len(process.finish().succeeded().messages) == 1
    finally:
        os.kill(aggregator, signal.SIGCONT)


def test_root_that_captures_its_own_stderr_still_gets_its_summary(runner):
    code = f"import os; os.dup(2); os.dup2(os.open(os.devnull, os.O_WRONLY), 2); {WAIT}"
    process = start(runner, code)
    process.terminate()
    assert SUMMARY_END in process.finish().stderr


def test_nothing_is_written_to_a_file_that_took_the_place_of_a_closed_stderr(runner):
    process = start(runner, WAIT, after_shell("exec 2>&-"))
    process.terminate()
    assert process.finish()[1:] == ("", "")
    assert runner.final_report()["complete"]


def test_summary_reaches_the_terminal_of_a_shell(runner):
    code = "import os, profpython; profpython.pause(); os.kill(os.getpid(), 15)"
    shell = ["sh", "-c", '"$@"; read line', "sh"]
    with Terminal(runner, [*shell, *runner.command("-c", code, quiet=False)]) as terminal:
        terminal.expect("--view=tree")
        terminal.type("\n")
        assert terminal.finish()[0] == 0
