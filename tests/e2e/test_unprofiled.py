"""What cannot be sampled is still shown and counted, and each process says where it was started."""

import platform
import shutil
import subprocess

import pytest
from call_paths import call_paths
from harness import STOCK, line_of, program, wait_until

PROGRAM = program("other_programs")
UNSEEN = "short-lived processes"
POOL = "2 \N{MULTIPLICATION SIGN} multiprocessing pool worker"


def view(runner, *options):
    return runner.run_reporter(runner.profile, *options, env={"COLUMNS": 200}).succeeded().stdout


def place(marker):
    return {"file": str(PROGRAM), "line": line_of(PROGRAM, marker)}


def seen(report):
    return [row for row in report["processes"] if row["role"] != UNSEEN]


def record_held(runner, *arguments, holds=1):
    """A report makes the aggregator scan for processes, while the program waits for a line."""
    root = runner.start(runner.command(*arguments))
    for _ in range(holds):
        root.read_line()
        runner.report()
        root.write_line()
    root.finish().succeeded()
    return runner.final_report()


@pytest.mark.parametrize(
    "case", ["brief_commands", "shell_loop", "long_and_brief", "parallel_make", "nested", "by_exec"]
)
def test_cpu_time_is_the_kernels_for_the_whole_tree(runner, case):
    if case == "parallel_make" and not shutil.which("make"):
        pytest.skip("needs make")
    kernel_s = runner.profiled(PROGRAM, "counted", case).json()
    report = runner.report()
    # The kernel's figure includes the sampler threads, and ends before the root does.
    root_s = report["processes"][0]["cpu_s"]
    assert report["cpu_s"] <= 1.03 * kernel_s + root_s / 2
    assert report["cpu_s"] >= 0.97 * kernel_s - report["profiler_cpu_s"]
    assert sum(row["cpu_s"] for row in report["processes"]) == pytest.approx(report["cpu_s"])
    assert [row["profiled"] for row in report["processes"] if row["role"] == UNSEEN] == [False]
    assert "not profiled" in view(runner).partition("Hottest")[0]
    assert UNSEEN not in view(runner).partition("Hottest")[2]


def test_run_of_profiled_processes_has_no_other_row(runner):
    report = runner.record(PROGRAM, "only_python")
    assert [row["profiled"] for row in report["processes"]] == [True] * 7


def test_children_from_before_the_run_are_not_counted(runner):
    earlier = ["sh", "-c", "awk 'BEGIN { for (i = 0; i < 8000000; i++); }'; exec \"$@\"", "sh"]
    report = runner.record(PROGRAM, "shell", ":", under=earlier)
    assert UNSEEN not in [row["role"] for row in report["processes"]]
    assert report["cpu_s"] == pytest.approx(report["processes"][0]["cpu_s"], abs=0.03)


def test_python_below_a_shell_has_that_parent_and_its_line(runner):
    root, shell, python = seen(record_held(runner, PROGRAM, "below_shell"))
    assert (shell["profiled"], shell["role"], shell["argv"][:2]) == (False, "sh", ["sh", "-c"])
    assert (shell["parent_id"], python["parent_id"]) == (root["id"], shell["id"])
    assert python["profiled"]
    assert root["started_at"] is None
    assert shell["started_at"] == python["started_at"] == place("The shell starts here")
    line = f"other_programs.py:{shell['started_at']['line']}"
    (row,) = [row for row in view(runner, "--view=processes").splitlines() if " sh (" in row]
    assert "not profiled" in row
    assert line in row


def test_each_process_has_its_version_and_exit_status(runner):
    code = (
        "import os, subprocess, sys\n"
        "for end in ('sys.exit(3)', 'os._exit(4)', 'os.kill(os.getpid(), 9)'):\n"
        "    flush = 'import os, sys, profpython._runtime as r; r.mark(); '\n"
        "    subprocess.call([sys.executable, '-c', flush + end])\n"
        "sys.exit(5)"
    )
    assert runner.profiled("-c", code).status == 5
    rows = seen(runner.final_report())
    assert [row["exit_status"] for row in rows] == [5, 3, 4, -9]
    assert {row["python"] for row in rows} == {platform.python_version()}
    assert {row["not_profiled_because"] for row in rows} == {None}


def test_python_below_a_static_program_gets_the_reason_and_the_cure(runner):
    source = runner.folder / "tool.c"
    source.write_text("int system(const char *); int main(int n, char **a) { system(a[1]); }\n")
    subprocess.run(["cc", "-static", source, "-o", runner.folder / "tool"], check=True)
    child = f"{STOCK} -c 'print(flush=True); input()'; :"
    code = f"import subprocess; subprocess.call(['./tool', {child!r}])"
    rows = seen(record_held(runner, "-c", code))
    assert [row["not_profiled_because"] for row in rows] == [
        None,
        "static program",
        "not Python",
        "started by a static program",
    ]
    assert rows[1]["exit_status"] == 0
    assert "started by a static program, tool. Have it started as profpython." in view(runner)


def test_process_that_is_seen_before_its_hello_appears_once(runner):
    _root, python = seen(record_held(runner, PROGRAM, "shell_becomes_python"))
    assert (python["profiled"], python["argv"][-1]) == (True, "work")
    assert python["started_at"] == place("The shell starts here")


def test_process_that_works_long_before_its_hello_appears_once(runner):
    _root, python = seen(record_held(runner, PROGRAM, "slow_start", "slow.py"))
    assert (python["profiled"], python["argv"][-1]) == (True, "slow.py")


def test_work_of_a_wrapper_is_not_taken_for_a_slow_start(runner):
    report = record_held(runner, PROGRAM, "slow_start_after_work", "slow.py", holds=2)
    assert [row["profiled"] for row in seen(report)] == [True, False, True]


def test_program_that_python_executes_follows_it(runner):
    python, shell = seen(record_held(runner, PROGRAM, "python_becomes_shell"))
    assert (shell["pid"], shell["parent_id"]) == (python["pid"], python["id"])
    assert (shell["profiled"], shell["role"]) == (False, "sh")


def test_shell_of_system_gets_the_line_of_its_own_call(runner):
    root = runner.start(runner.command(PROGRAM, "by_system"))
    root.read_line()
    site = place("second call")
    wait_until(lambda: seen(runner.report())[-1]["started_at"] == site, "the shell's line")
    root.finish("\n").succeeded()
    assert seen(runner.final_report())[-1]["started_at"] == site


def test_summary_says_that_an_unprofiled_child_lives_on(runner):
    code = "import subprocess as s; s.Popen(['cat'], stdout=s.DEVNULL, stderr=s.DEVNULL)"
    root = runner.start(runner.command("-c", code, quiet=False))
    assert "1 process is still running" in root.stderr.read()
    root.finish().succeeded()
    assert [row["role"] for row in seen(runner.final_report())] == ["main", "cat"]


def test_supervisor_is_no_main_program(runner):
    command = ["sh", "-c", '"$PYTHON" "$0" held; :', PROGRAM]
    supervisor, shell, python = seen(record_held(runner, "--prof-run", *command))
    assert (supervisor["profiled"], supervisor["cpu_s"]) == (False, 0)
    assert (shell["role"], python["role"]) == ("sh", "other_programs.py")
    assert "main" not in view(runner).partition("Hottest")[0]


@pytest.mark.parametrize("method", ["fork", "spawn", "forkserver"])
def test_tree_leads_from_main_through_the_pool_to_the_work(runner, method):
    report = runner.record(PROGRAM, "pool", method)
    sites = [row["started_at"] for row in report["processes"] if row["role"].endswith("worker")]
    assert sites == [place("The pool starts here")] * 2
    for metric in ("cpu", "wall"):
        paths = call_paths(view(runner, "--view=tree", f"--metric={metric}"))
        assert f"main > <module> > run_case > pool > » {POOL} > spin" in paths


def test_tree_does_not_repeat_the_frames_that_a_fork_inherits(runner):
    _root, child = runner.record(PROGRAM, "bare_fork")["processes"]
    assert child["started_at"] == place("The fork is here")
    path = "main > <module> > run_case > bare_fork > » fork of other_programs.py > work > spin"
    assert path in call_paths(view(runner, "--view=tree"))
