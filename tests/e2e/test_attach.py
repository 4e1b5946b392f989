"""--prof-attach records a stock Python from outside, and leaves it as it was."""

import os
import shlex
import signal
import sys
import tempfile
from pathlib import Path

import pytest
from attaching import attach, start_target
from confinement import NOBODY, after_shell, as_pid_1, needs_root, with_empty_disk_at, with_seccomp
from harness import KERNEL, STOCK, aggregator_of, program, wait_until

CASES = program("attach_cases")


def wait_for_work(runner, *functions):
    def has_all():
        report = runner.report()
        return all(report.seconds(function) > 0 for function in functions)

    wait_until(has_all, f"samples in {functions}")


def lines_waited_at(runner):
    """On a wide screen, since the room for source text depends on the kinds of time."""
    options = ("--view=lines", "--metric=wall")
    return runner.run_reporter(runner.profile, *options, env={"COLUMNS": 200}).stdout


def children_of(pid):
    return [int(child) for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]


def has_ended(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].startswith("Z")
    except OSError:
        return True


@pytest.mark.short
def test_threads_have_their_names_stacks_and_waits(runner):
    target = start_target(runner, CASES, "two_threads")
    leader = attach(runner, target.pid, quiet=False)
    target.write_line()
    wait_for_work(runner, "left", "right")

    def has_names_and_waits():
        report = runner.report()
        names = {thread["name"] for thread in report["threads"]}
        is_parallel = report["processes"][0]["python"].endswith("t")
        return (
            names == {"MainThread", "early", "late"}
            and report.line_seconds(CASES, "# waits for the end", "total_wall_s") > 0
            and (is_parallel or report.seconds("spin", "gil_wait_s") > 0)
        )

    wait_until(has_names_and_waits, "the names and the waits")
    assert target.finish() == (0, "", "")
    assert "Hottest functions" in leader.finish().succeeded().stderr
    report = runner.report()
    assert report["complete"]
    assert [(row["pid"], row["role"]) for row in report["processes"]] == [(target.pid, "main")]
    assert "sys.stdin.read()" in lines_waited_at(runner)


@pytest.mark.short
def test_descendants_are_followed_through_fork_spawn_shell_and_exec(runner):
    target = start_target(runner, CASES, "family")
    leader = attach(runner, target.pid)
    target.write_line()
    wait_until(lambda: runner.report().seconds("execute", "total_wall_s"), "the shell's child")
    (runner.folder / "execute").touch()
    wait_for_work(runner, "in_fork", "in_pool", "in_thread_pool", "after_exec")
    (runner.folder / "over").touch()
    target.finish().succeeded()
    assert leader.finish() == (0, "", "")

    report = runner.report()
    assert report["complete"]
    processes = {row["id"]: row for row in report["processes"] if row["pid"]}
    (executed,) = [row for row in processes.values() if row["argv"][-1] == "after_exec"]
    replaced = processes[executed["parent_id"]]
    shell = processes[replaced["parent_id"]]
    assert (replaced["pid"], replaced["argv"][-1]) == (executed["pid"], "execute")
    assert (shell["argv"][0], shell["profiled"]) == ("sh", False)
    assert "multiprocessing pool worker" in {row["role"] for row in processes.values()}
    assert not any("profpython" in Path(row["argv"][0]).name for row in processes.values())
    tasks = {row["function"]: row["count"] for row in report["tasks"]}
    assert tasks == {"in_pool": 1, "in_thread_pool": 1}
    assert "Lost worker" not in runner.run_reporter(runner.profile).stdout


def test_time_from_before_attaching_is_left_out(runner):
    target = start_target(runner, CASES, "idle_after_work")
    leader = attach(runner, target.pid)
    wait_until(lambda: len(runner.report()["threads"]) == 2, "the fork's watcher")
    target.finish().succeeded()
    leader.finish().succeeded()
    report = runner.report()
    # Each of three has used 0.3 s. The kernel adds that to its parent's account when it ends.
    assert report["cpu_s"] < 0.3
    assert report.seconds("before_attaching") == 0


@pytest.mark.parametrize("ending", ["SIGINT", "SIGTERM", "SIGKILL", "duration"])
def test_the_target_outlives_the_profiler_and_no_watcher_does(runner, ending):
    target = start_target(runner, CASES, "two_threads")
    if ending == "duration":
        command = runner.command(f"--prof-attach={target.pid}", "--prof-duration=0.2")
        assert runner.run(command) == (0, "", "")
    else:
        leader = attach(runner, target.pid)
        wait_for_work(runner, "left")
        (watcher,) = children_of(leader.pid)
        # A terminal signals the whole group.
        (os.killpg if ending == "SIGINT" else os.kill)(leader.pid, signal.Signals[ending])
        assert leader.finish() == (-signal.SIGKILL if ending == "SIGKILL" else 0, "", "")
        wait_until(lambda: has_ended(watcher), "the watcher to end")
        assert runner.final_report().seconds("left") > 0
    wait_until(lambda: not aggregator_of(runner.profile), "the run to end")
    report = runner.report()
    assert report["complete"]
    assert "death" not in report["processes"][0]
    assert target.finish() == (0, "", "")


def test_the_profiler_ends_and_says_so_if_its_aggregator_is_killed(runner):
    target = start_target(runner, CASES, "wait_for_line")
    leader = attach(runner, target.pid)
    os.kill(aggregator_of(runner.profile), signal.SIGKILL)
    (message,) = leader.finish().messages
    assert "the aggregator was ended" in message
    assert target.finish() == (0, "", "")


def test_code_that_takes_a_freed_address_has_its_own_name(runner):
    names = ["red", "green", "blue"]
    target = start_target(runner, CASES, "replace_code", *names)
    leader = attach(runner, target.pid)
    for name in names:
        wait_until(lambda name=name: runner.report().seconds(name) > 0, f"a sample in {name}")
        (runner.folder / name).touch()
    target.finish().succeeded()
    leader.finish().succeeded()
    assert all(runner.report().seconds(name) > 0 for name in names)


def test_a_container_keeps_its_own_files_and_thread_names(runner):
    script = runner.folder / "inside/attach_cases.py"
    script.parent.mkdir()
    folder = shlex.quote(str(script.parent))
    copy = f"mount -t tmpfs none {folder} && cp {shlex.quote(str(CASES))} {folder}"
    python = [*as_pid_1(), *after_shell(copy), STOCK]
    target = start_target(
        runner, script, "two_threads", python=python, env={"PYTHONPATH": CASES.parent}
    )
    leader = attach(runner, target.pid)
    wait_for_work(runner, "left")
    wait_until(lambda: "early" in {row["name"] for row in runner.report()["threads"]}, "the name")
    wait_until(lambda: runner.report().seconds("wait_for_line", "total_wall_s"), "the wait")
    target.finish().succeeded()
    leader.finish().succeeded()

    assert not script.exists()
    report = runner.report()
    assert [row["profiled"] for row in report["processes"] if row["pid"]] == [False, True]
    assert {row["file"] for row in report["functions"] if row["name"] == "left"} == {str(script)}
    assert "sys.stdin.readline()" in lines_waited_at(runner)


@pytest.mark.parametrize("has_openat2", [True, False])
def test_a_link_in_a_container_never_leads_to_a_file_of_the_host(runner, has_openat2):
    source = "print(flush=True); input()  # of the {}"
    folder = runner.folder / "inside"
    folder.mkdir()
    real, link = folder / "real.py", folder / "link.py"
    real.write_text(source.format("host"))
    fill = [["echo", source.format("container")], [str(real)], ["ln", "-s", str(real), str(link)]]
    setup = after_shell("{} > {}; {}".format(*map(shlex.join, fill)))
    target = start_target(runner, link, python=[*with_empty_disk_at(folder), *setup, STOCK])
    under = [] if has_openat2 else with_seccomp("errno", ["openat2"])
    leader = attach(runner, target.pid, under=under)
    target.finish("\n").succeeded()
    leader.finish().succeeded()
    lines = lines_waited_at(runner)
    assert "link.py" in lines
    assert "of the host" not in lines
    if has_openat2 and KERNEL >= (5, 6):
        assert "of the container" in lines


@needs_root
@pytest.mark.parametrize(
    ("folder_mode", "file_mode", "has_text"),
    [(0o755, 0o644, True), (0o755, 0o600, False), (0o700, 0o644, False)],
)
def test_source_is_read_with_the_rights_of_the_targets_user(
    runner, folder_mode, file_mode, has_text
):
    drop = f"os.setgroups([]); os.setgid({NOBODY}); os.setuid({NOBODY})"
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        script = Path(folder, "job.py")
        script.write_text(f"import os\n{drop}\nprint(flush=True); input()  # of root\n")
        script.chmod(file_mode)
        script.parent.chmod(folder_mode)
        target = start_target(runner, script)
        leader = attach(runner, target.pid)
        target.finish("\n").succeeded()
        leader.finish().succeeded()
    lines = lines_waited_at(runner)
    assert "job.py" in lines
    assert ("of root" in lines) == has_text


@pytest.mark.parametrize(
    ("title", "arguments", "name"),
    [
        ("python", ["-W", "ignore", "-uX", "utf8", CASES, "wait_for_line"], "attach_cases"),
        ("python", ["-uc", "print(); input()", "hunter2"], "python"),
        ("app --token=hunter2", [CASES, "wait_for_line"], "app"),
    ],
)
def test_the_profile_is_named_for_the_script_and_for_no_other_argument(
    runner, title, arguments, name
):
    python = ["bash", "-c", 'exec -a "$0" "$@"', Path(STOCK).with_name(title), STOCK]
    target = start_target(runner, *arguments, python=python, env={"PYTHONHOME": sys.base_prefix})
    options = [f"--prof-attach={target.pid}", "--prof-duration=0.01", "--prof-output=out/"]
    runner.run([runner.launcher, *options]).succeeded()
    (profile,) = (runner.folder / "out").iterdir()
    assert profile.name.split("-")[1] == name


def test_a_program_under_profpython_gets_both_profiles(runner):
    own = runner.base / "own.profpy"
    python = [runner.launcher, "--prof-quiet", f"--prof-output={own}"]
    target = start_target(runner, CASES, "two_threads", python=python)
    leader = attach(runner, target.pid)
    wait_for_work(runner, "left")
    wait_until(lambda: runner.report(own).seconds("left") > 0, "the program's own samples")
    assert target.finish() == (0, "", "")
    assert leader.finish() == (0, "", "")
    assert runner.final_report(own)["complete"]


@pytest.mark.parametrize(
    ("argument", "reason"),
    [
        ("--prof-memory", "--prof-memory needs the profiler inside"),
        ("--prof-paused", "--prof-paused needs the profiler inside"),
        ("--prof-run", "takes no script"),
        ("app.py", "takes no script"),
    ],
)
def test_what_needs_the_runtime_is_refused(runner, argument, reason):
    target = start_target(runner, CASES, "wait_for_line")
    outcome = runner.run(runner.command(f"--prof-attach={target.pid}", argument))
    assert outcome.status == 2
    (message,) = outcome.messages
    assert reason in message
    assert not runner.profile.exists()
