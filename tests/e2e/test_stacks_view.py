"""--view=stacks and the stacks in JSON, of a stuck run and after it has been ended."""

import os
import signal

import pytest
from harness import line_of, program, wait_until
from terminal import Terminal

STUCK = program("stuck_in_many_ways")
MAIN, CHILD, LOCKED, SUSPENDED = "the event loop", "the child's sleep", "locked out", "# suspended"


def find(entries, marker):
    """The thread, or the tasks, whose stack has that line of the program."""
    place = (str(STUCK), line_of(STUCK, marker))
    for entry in entries:
        if any((frame["file"], frame["line"]) == place for frame in entry["stack"]):
            return entry
    return {}


def shows_it_stuck(report):
    waits = [find(report["threads"], marker).get("waiting") for marker in (MAIN, CHILD, LOCKED)]
    return (
        all(wait and wait["for_s"] > 0.2 for wait in waits)
        and waits[2]["kind"] == "lock"
        and find(report["suspended"], SUSPENDED).get("count") == 20
        and any(process["role"] == "sleep" for process in report["processes"])
    )


def start_stuck(runner, *arguments):
    job = runner.start(runner.command(STUCK, *arguments))
    child = int(job.read_line())
    wait_until(lambda: shows_it_stuck(runner.report()), "every wait")
    return job, child


def view(runner, *options):
    return runner.run_reporter(runner.profile, "--view=stacks", *options).succeeded().stdout


def test_a_running_job_with_a_stopped_child_and_a_gil_that_is_never_released(runner):
    job, child = start_stuck(runner, "regex")

    def has_state(marker, state):
        return find(runner.report()["threads"], marker).get("state") == state

    def view_with_regex():
        """A late sample of its wait may show the thread there once more."""
        text = view(runner)
        return "re.match(" in text and text

    os.kill(child, signal.SIGSTOP)
    wait_until(lambda: has_state(CHILD, "stopped"), "the stop")
    job.write_line()
    wait_until(lambda: has_state("holds the GIL", "running"), "the regex")
    text = wait_until(view_with_regex, "the regex in the view")
    assert text.index("stopped by a signal") < text.index("re.match(") < text.index("not profiled")
    assert "locked (tid " in text
    assert "20 tasks in main" in text
    assert "asyncio.run(" not in view(runner, "--thread=locked")
    os.kill(child, signal.SIGCONT)
    wait_until(lambda: has_state(CHILD, "waiting"), "the child to go on")

    with Terminal(runner, [runner.build.reporter, runner.profile, "--live"]) as terminal:
        terminal.expect("t stacks")
        terminal.type("t")
        terminal.expect("Stacks")
        terminal.type("jjjjjj")
        terminal.expect("The innermost frame is last")
        terminal.type("q")
        terminal.finish()


@pytest.mark.parametrize(
    "number", [pytest.param(signal.SIGINT, marks=pytest.mark.short), signal.SIGTERM, signal.SIGKILL]
)
def test_an_ended_run_shows_where_it_was_stuck_and_not_its_clean_up(runner, number):
    job, _ = start_stuck(runner)
    os.killpg(job.pid, number)
    job.finish()
    report = runner.final_report()
    assert shows_it_stuck(report)
    text = view(runner)
    assert "clean_up" not in text
    assert number == signal.SIGKILL or f"Stacks, at {number.name}" in text


def test_the_program_is_shown_its_own_signal_handlers(runner):
    code = """
import ctypes, signal
ctypes.pythonapi.PyOS_getsig.restype = ctypes.c_void_p
numbers = signal.SIGINT, signal.SIGTERM, signal.SIGUSR1
for number in numbers:
    signal.signal(number, lambda number, _: print(number))
    signal.raise_signal(number)
print(len({ctypes.pythonapi.PyOS_getsig(number) for number in numbers}))
"""
    runner.same_as_stock("-c", code)
