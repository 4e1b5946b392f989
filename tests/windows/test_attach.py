"""--prof-attach and --pid, on a python.exe that profpython did not start."""

from harness import program, wait_until
from terminal import CTRL_C, Terminal

TARGET = program("attach_target")
PARENT = """
import os, subprocess, sys
print(os.getpid(), flush=True)
sys.stdin.readline()
subprocess.run([sys.executable, sys.argv[1]], stdin=sys.stdin, stdout=sys.stdout)
"""


def start_stock(runner, *arguments):
    """Returns the process, and its pid on Windows."""
    target = runner.start([runner.build.python, *arguments])
    return target, int(target.read_line())


def has_work(runner):
    report = runner.report() if runner.profile.exists() else {"threads": []}
    names = [thread["name"] for thread in report["threads"]]
    return "busy one" in names and report.seconds("keep_busy") > 0


def wait_for_work(runner, profiler):
    wait_until(lambda: profiler.poll() is not None or has_work(runner), "the target's work")
    assert profiler.poll() is None, profiler.finish().stderr


def test_a_later_child_is_recorded_until_the_tree_ends(runner):
    target, pid = start_stock(runner, "-c", PARENT, TARGET)
    profiler = runner.start(runner.command(f"--prof-attach={pid}"))
    runner.wait_for_root()
    target.write_line()
    child_pid = int(target.read_line())
    wait_for_work(runner, profiler)
    target.finish().succeeded()
    profiler.finish().succeeded()
    rows = runner.final_report()["processes"]
    statuses = {row["pid"]: row["exit_status"] for row in rows if row["profiled"]}
    assert statuses == {pid: 0, child_pid: 0}


def test_the_target_outlives_a_duration_and_a_killed_profiler(runner):
    target, pid = start_stock(runner, TARGET)
    profiler = runner.start(runner.command(f"--prof-attach={pid}"))
    wait_for_work(runner, profiler)
    profiler.kill()
    profiler.finish()
    runner.profile = runner.base / "second.profpy"
    runner.run(runner.command(f"--prof-attach={pid}", "--prof-duration=0.1")).succeeded()
    assert target.poll() is None
    target.finish().succeeded()


def test_ctrl_c_ends_the_recording_and_prints_the_summary(runner):
    target, pid = start_stock(runner, TARGET)
    command = runner.command(f"--prof-attach={pid}", quiet=False)
    with Terminal(runner, ["wine", *command]) as terminal:
        wait_until(lambda: has_work(runner), "the target's work")
        terminal.type(CTRL_C)
        status, output = terminal.finish()
    assert status == 0
    assert "keep_busy" in output
    target.finish().succeeded()


def test_the_stacks_of_a_pid_are_shown_and_no_file_is_left(runner):
    target, pid = start_stock(runner, TARGET)
    # Wine takes the temporary folder from its registry, and not from Linux's variables.
    script = (
        "import os, subprocess, sys; os.environ['TMP'] = os.getcwd(); subprocess.run(sys.argv[1:])"
    )
    command = [runner.build.reporter, f"--pid={pid}", "--view=stacks"]
    text = runner.stock("-c", script, *command).succeeded().stdout
    assert not list(runner.folder.iterdir())
    assert "keep_busy" in text
    assert "sys.stdin.read()" in text
    target.finish().succeeded()


def test_a_pid_that_names_nothing_is_refused(runner):
    outcome = runner.run([runner.launcher, "--prof-attach=99999996"])
    assert outcome.status == 2
    assert "there is no process 99999996" in outcome.stderr
    assert not list(runner.folder.iterdir())
