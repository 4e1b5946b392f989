"""What survives when a process, the aggregator or the disk fails, and what is left behind."""

import os
import signal
from pathlib import Path

import pytest
from confinement import with_empty_disk_at, with_limit
from harness import aggregator_of, program, wait_until
from raw_profile import RawProfile

BULKY_PROFILE = ["--prof-rate=1000", "-B", program("code_churn"), 500]


def losses(runner, ending):
    """For each child, the CPU time of its work beyond all that its samples hold."""
    variables = runner.asan_option("handle_segv=0")
    outcome = runner.profiled(program("sudden_ends"), ending, env=variables).succeeded()
    assert runner.report()["complete"]
    profile = RawProfile(runner.profile)
    children = map(str.split, outcome.stdout.splitlines())
    return [float(used_s) - profile.sampled_cpu_s(int(pid)) for pid, used_s in children]


def start_first_act(runner, work):
    """Returns the root, which now waits, and its aggregator, which has written all so far."""
    root = runner.start(runner.command("--prof-rate=1000", program("two_acts"), quiet=False))
    root.read_line()
    work.wait_until_recorded()
    assert not runner.report()["complete"]
    return root, wait_until(lambda: aggregator_of(runner.profile), "the aggregator")


def assert_second_act_is_unharmed(runner, root):
    outcome = root.finish().succeeded()
    *statuses, growth_kib = map(int, outcome.stdout.split())
    assert statuses == [0, 0]
    assert len(outcome.messages) == 1, outcome.stderr
    if not runner.build.is_sanitized:  # ASan holds freed memory back.
        assert growth_kib < 8 << 10


def assert_incomplete(runner, cause):
    report = runner.final_report()
    assert not report["complete"]
    assert [loss["cause"] for loss in report["losses"]] == [cause]


def assert_cut_short_with_one_warning(runner, outcome, cause):
    assert outcome[:2] == (0, "done\n")
    assert len(outcome.messages) == 1, outcome.stderr
    assert_incomplete(runner, cause)


@pytest.mark.parametrize("ending", ["exit", "_exit", "exec"])
def test_orderly_end_loses_nothing(runner, ending):
    assert max(losses(runner, ending)) <= 0.001


def test_program_runs_on_when_the_aggregator_is_killed(runner, work):
    root, aggregator = start_first_act(runner, work)
    os.kill(aggregator, signal.SIGKILL)
    assert_second_act_is_unharmed(runner, root)
    assert not runner.report()["complete"]
    work.assert_recorded(is_running=True)


def test_program_runs_on_and_ends_when_the_aggregator_is_stopped(runner, work):
    root, aggregator = start_first_act(runner, work)
    os.kill(aggregator, signal.SIGSTOP)
    try:
        assert_second_act_is_unharmed(runner, root)
        assert not runner.report()["complete"]
    finally:
        os.kill(aggregator, signal.SIGCONT)
    runner.final_report()
    work.assert_recorded()


def test_full_disk_cuts_the_profile_short_and_spares_the_program(runner):
    disk = runner.base / "disk"
    disk.mkdir()
    then_copy = ["sh", "-ec", '"$@"; cp "$0"/run.profpy "$0"/..', disk]
    command = [runner.launcher, f"--prof-output={disk}/run.profpy", "--prof-quiet", *BULKY_PROFILE]
    outcome = runner.run([*with_empty_disk_at(disk, "8k"), *then_copy, *command])
    assert_cut_short_with_one_warning(runner, outcome, "disk_full")


def test_file_size_limit_cuts_the_profile_short_and_spares_the_program(runner):
    outcome = runner.profiled(*BULKY_PROFILE, under=with_limit("FSIZE", 8 << 10))
    assert_cut_short_with_one_warning(runner, outcome, "file_size_limit")


@pytest.mark.parametrize("quiet", [False, True], ids=["summary", "quiet"])
def test_missing_proc_is_named_once(runner, quiet):
    if runner.build.is_sanitized:
        pytest.skip("ASan needs /proc")
    outcome = runner.profiled("-c", "pass", under=with_empty_disk_at("/proc"), quiet=quiet)
    assert outcome.succeeded().stderr.count("is incomplete: /proc did not show") == 1
    assert_incomplete(runner, "proc_unreadable")


@pytest.mark.parametrize(
    ("data", "cause"),
    [("b'nonsense'", "bad_record"), ("packb([FUNCTION, 0, 0, b'cut'])[:-1]", "pipe_full")],
    ids=["damaged", "cut_short"],
)
def test_process_whose_data_does_not_all_come_is_a_loss(runner, data, cause):
    """The command is not profiled, and speaks for itself on the pipe of its own run."""
    code = (
        "import os, socket, time; from msgpack import packb; HELLO, FUNCTION = 65, 3\n"
        "pipe = socket.socket(socket.AF_UNIX)\n"
        "pipe.connect('\\0' + os.environ['TICKET'].split(':')[1])\n"
        "now_us = time.monotonic_ns() // 1000\n"
        f"pipe.sendall(packb([HELLO, 2, b'', os.getpid(), os.getppid(), 1, now_us]) + {data})"
    )
    hide_run = 'TICKET=$PROFPYTHON_RUN exec "$@"'
    command = ["sh", "-c", hide_run, "sh", runner.launcher, "--prof-off", "-c", code]
    assert len(runner.profiled("--prof-run", *command).succeeded().messages) == 1
    assert_incomplete(runner, cause)


@pytest.mark.parametrize("is_killed", [False, True], ids=["exit", "kill"])
def test_run_leaves_nothing_behind_but_its_profile(runner, is_killed):
    variables = dict.fromkeys(("TMPDIR", "HOME", "XDG_RUNTIME_DIR"), runner.folder)
    root = runner.start(runner.command(program("named_work"), "work"), env=variables)
    root.read_line()
    aggregator = wait_until(lambda: aggregator_of(runner.profile), "the aggregator")
    if is_killed:
        root.kill()
    root.finish()

    def has_ended():
        try:
            return "(zombie)" in Path(f"/proc/{aggregator}/status").read_text()
        except (FileNotFoundError, ProcessLookupError):
            return True

    wait_until(has_ended, "the aggregator to end")
    assert runner.report()["complete"]
    sockets = Path("/proc/net/unix").read_text(errors="replace")
    assert RawProfile(runner.profile).pipe_address not in sockets
    assert set(runner.base.rglob("*")) == {runner.folder, runner.profile}
