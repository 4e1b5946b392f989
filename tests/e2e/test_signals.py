"""Signals, and the ways in which a program ends, are as under python."""

import contextlib
import os
import signal
from pathlib import Path

import pytest
from confinement import after_shell
from harness import KERNEL, program, wait_until

CASES = program("signal_cases")
FAST = ["--prof-rate=1000"]


@contextlib.contextmanager
def pipe_without_reader():
    read_end, write_end = os.pipe()
    os.close(read_end)
    with open(write_end, "w") as pipe:
        yield pipe


@pytest.mark.skipif(KERNEL < (5, 16), reason="there the timers' signal has to restart calls")
def test_a_signal_that_comes_with_the_timers_still_ends_a_wait(runner):
    """Both are pending as the process continues, and SIGURG has the lower number."""
    job = runner.start(runner.command(CASES, "read_until_signalled"))
    descriptor = job.read_line()

    def is_reading():
        return Path(f"/proc/{job.pid}/syscall").read_text().split()[1:4:2] == [
            descriptor,
            hex(12345),
        ]

    wait_until(is_reading, "the read")
    job.send_signal(signal.SIGSTOP)
    os.waitid(os.P_PID, job.pid, os.WSTOPPED)
    for number in (signal.SIGURG, signal.SIGWINCH, signal.SIGCONT):
        job.send_signal(number)
    assert job.finish() == (0, "interrupted\n", "")


@pytest.mark.parametrize("name", ["SIGTERM", "SIGINT", "SIGABRT", "SIGSEGV", "SIGKILL"])
def test_caller_sees_the_fatal_signal_and_the_work_is_kept(runner, work, name):
    work.lengthen()
    outcome = runner.profiled(CASES, "die_by", name, env=runner.asan_option("handle_segv=0"))
    assert outcome == (-signal.Signals[name], "", "")
    work.assert_recorded()


def test_crash_is_fatal_after_a_library_has_put_the_handler_back(runner):
    case = "crash_after_putting_the_handler_back"
    outcome = runner.profiled(CASES, case, env=runner.asan_option("handle_segv=0"))
    assert outcome == (-signal.SIGSEGV, "", "")


@pytest.mark.skipif(not os.path.exists("/proc/self/timers"), reason="the kernel lists no timers")
def test_thread_whose_clock_runs_on_without_ticks_is_interrupted(runner):
    assert runner.profiled(CASES, "miss_the_ticks") == (0, "0 True\n", "")


def test_killing_the_whole_process_group_spares_the_profile(runner, work):
    work.lengthen()
    root = runner.start(runner.command(program("two_acts")))
    root.read_line()
    work.wait_until_recorded()
    os.killpg(root.pid, signal.SIGKILL)
    assert root.finish().status == -signal.SIGKILL
    assert runner.final_report()["complete"]
    work.assert_recorded()


@pytest.mark.parametrize(
    "case",
    [
        "handle_sigurg",
        "handle_sigurg_natively",
        "reset_sigurg",
        "block_everything",
        "block_everything_before_a_thread",
    ],
)
def test_program_sees_no_signal_of_the_profilers_and_is_still_sampled(runner, work, case):
    work.lengthen()
    runner.same_as_stock(CASES, case, options=FAST)
    work.assert_recorded()


def test_native_waits_are_never_interrupted(runner):
    assert runner.profiled(*FAST, CASES, "wait_natively") == (0, "{0}\n", "")


@pytest.mark.parametrize("commands", [":", "trap '' URG HUP"], ids=["default", "ignored"])
def test_dispositions_and_mask_pass_through_unchanged(runner, commands):
    runner.same_as_stock(CASES, "show_inheritance", under=after_shell(commands))


@pytest.mark.parametrize(
    ("disposition", "status"), [("SIG_IGN", 120), ("SIG_DFL", -signal.SIGPIPE)]
)
def test_closed_stdout_pipe_ends_the_program_as_under_python(runner, disposition, status):
    with pipe_without_reader() as pipe:
        runner.same_as_stock(CASES, "write_to_closed_pipe", disposition, stdout=pipe, status=status)


def test_summary_to_a_closed_pipe_does_not_change_the_status(runner):
    code = "import signal; signal.signal(signal.SIGPIPE, signal.SIG_DFL); raise SystemExit(3)"
    with pipe_without_reader() as pipe:
        assert runner.profiled("-c", code, stderr=pipe, quiet=False).status == 3


@pytest.mark.parametrize("case", ["exit_handler", "late_thread", "daemon_threads"])
@pytest.mark.short
def test_shutdown_is_as_under_python_and_is_sampled(runner, work, case):
    runner.same_as_stock(program("shutdown_cases"), case, options=FAST)
    assert runner.report()["complete"]
    work.assert_recorded()
