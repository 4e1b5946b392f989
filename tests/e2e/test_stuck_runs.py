"""A stuck run says why, while it lasts and once it is ended. tests/hangs has many more programs."""

import os
import signal
from pathlib import Path

import pytest
from harness import line_of, wait_until

PROGRAMS = Path(__file__).parent.parent / "hangs/programs"


def stories(report, kind):
    return [finding for finding in report["findings"] if finding["kind"] == kind]


def end_once_told(runner, arguments, kind, words, number, **settings):
    """Returns the finding, and the first section of the summary."""
    job = runner.start(runner.command(*arguments, quiet=False), **settings)

    def is_told():
        outcome = runner.run_reporter(runner.profile, "--format=json")
        found = stories(outcome.json(), kind) if outcome.status == 0 else []
        # The end of a run is known less exactly than the present, so this leaves some room.
        return any(words in one["text"] and one["seconds"] > 1 for one in found)

    wait_until(is_told, f"the {kind}")
    os.killpg(job.pid, number)
    summary = job.finish().stderr.rpartition("\nprofpython: ")[2]
    (finding,) = stories(runner.final_report(), kind)
    assert words in finding["text"]
    return finding, summary.split("\n\n")[1]


@pytest.mark.short
def test_summary_after_ctrl_c_leads_with_the_deadlock_and_its_test(runner):
    test = runner.folder / "test_stuck.py"
    test.write_text("import deadlocks\ndef test_transfer(): deadlocks.with_the_main_thread()\n")
    arguments = ["-m", "pytest", "-p", "no:cacheprovider", test.name]
    env = {"PYTHONPATH": PROGRAMS, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": 1}
    finding, lead = end_once_told(runner, arguments, "deadlock", "order", signal.SIGINT, env=env)
    assert lead.startswith("Deadlock in test_stuck.py::test_transfer")
    assert finding["line"] == line_of(PROGRAMS / "deadlocks.py", "with second:")


def test_join_before_get_is_found_beside_busy_threads_and_processes(runner):
    arguments = [PROGRAMS / "deadlocks.py", "join_beside_a_pool", "busy"]
    finding, lead = end_once_told(runner, arguments, "deadlock", "Get all items", signal.SIGTERM)
    assert lead.startswith("Deadlock")
    assert finding["line"] == line_of(PROGRAMS / "deadlocks.py", "producer.join()")
    assert stories(runner.report(), "lost_worker") == []


@pytest.mark.parametrize(
    ("case", "status", "call"),
    [
        ("executor_exit", 3, "os._exit(3)"),
        ("executor_kill", -signal.SIGKILL, "os.kill("),
        ("executor_crash", -signal.SIGSEGV, "string_at(0)"),
    ],
)
def test_lost_worker_has_its_status_and_its_very_line(runner, case, status, call):
    if case == "executor_crash" and runner.build.is_sanitized:
        pytest.skip("ASan handles the signal itself")
    program = PROGRAMS / "losses.py"
    assert "BrokenProcessPool" in runner.profiled(program, case).stderr
    report = runner.final_report()
    (finding,) = stories(report, "lost_worker")
    (worker,) = [one for one in report["processes"] if one["id"] in finding["process_ids"]]
    assert worker["exit_status"] == status
    assert worker["ended_at"] == {"file": str(program), "line": line_of(program, call)}
    assert finding["line"] == line_of(program, call)
