"""--prof-run makes one run of any command, and stays out of its way."""

import contextlib
import os
import shlex
import signal

import pytest
from harness import SCENARIOS, STOCK, all_pids, program, wait_until

WORK = shlex.quote(str(program("one_hot_spot")))

pytestmark = pytest.mark.usefixtures("stock_python_on_path")


def run_command(runner, *command, **settings):
    return runner.profiled("--prof-run", *command, **settings)


def test_make_and_all_its_interpreters_are_one_run(runner, work):
    recipes = f"test: a b\na:\n\t@$(PYTHON) {WORK}\nb:\n\t@python3 {WORK}\n"
    (runner.folder / "Makefile").write_text(recipes)
    outcome = run_command(runner, "make", "-j2", "test", quiet=False).succeeded()
    assert outcome.stdout.count("done") == 2
    assert len(outcome.messages) == 1
    assert "hot_spot" in outcome.stderr
    assert runner.report()["complete"]
    work.assert_recorded()
    assert [path.name for path in runner.folder.iterdir()] == ["Makefile"]


def test_pytest_and_its_workers_are_one_run(runner, work):
    options = ["-n2", "--noconftest", "-p", "no:cacheprovider", "-c", "/dev/null"]
    run_command(runner, "pytest", *options, SCENARIOS / "pytest_xdist.py").succeeded()
    work.assert_recorded()


@pytest.mark.parametrize(("script", "status"), [("exit 9", 9), ("kill $$", -signal.SIGTERM)])
def test_command_gives_the_status(runner, script, status):
    assert run_command(runner, "sh", "-c", script) == (status, "", "")


def test_command_without_a_first_line_is_a_shell_script(runner):
    (runner.folder / "job").write_text('echo "$#" "$2"')
    (runner.folder / "job").chmod(0o755)
    assert run_command(runner, "./job", "a", "b c") == (0, "2 b c\n", "")


def test_command_gets_the_input_and_all_later_options(runner):
    outcome = run_command(runner, "--", "sh", "-c", 'cat; echo "$0"', "--prof-off", input="in ")
    assert outcome == (0, "in --prof-off\n", "")


def test_signal_reaches_the_command(runner):
    code = "import signal as s; s.pthread_sigmask(s.SIG_BLOCK, [15]); print(flush=True); "
    root = runner.start(runner.command("--prof-run", STOCK, "-c", code + "exit(s.sigwait([15]))"))
    root.read_line()
    root.terminate()
    assert root.finish().status == signal.SIGTERM


@pytest.mark.parametrize(("command", "status"), [([], 2), (["no-such-command"], 127), (["/"], 126)])
def test_command_that_cannot_run_is_one_line(runner, command, status):
    outcome = run_command(runner, *command)
    assert outcome.status == status
    assert len(outcome.stderr.splitlines()) == len(outcome.messages) == 1
    assert not runner.profile.exists()


def test_inside_a_run_the_command_joins_that(runner, work):
    code = "import subprocess, sys; subprocess.run([sys.executable, '--prof-run', *sys.argv[1:]])"
    outcome = runner.profiled("-c", code, "python3", program("one_hot_spot"))
    assert outcome == (0, "done\n", "")
    work.assert_recorded()


def test_signal_to_the_whole_group_reaches_the_command_once(runner):
    # Real-time signals are queued in order, so a second copy would come before the next signal.
    first, second = signal.SIGRTMIN, signal.SIGRTMIN + 1
    code = (
        f"import signal as s; both = [{first:d}, {second:d}]\n"
        "s.pthread_sigmask(s.SIG_BLOCK, both)\n"
        "print(flush=True); print([int(s.sigwait(both)) for _ in both])"
    )
    root = runner.start(runner.command("--prof-run", STOCK, "-c", code))
    root.read_line()
    wait_until(lambda: len(members_of_group(root.pid)) >= 3, "the witness")
    os.killpg(root.pid, first)
    os.kill(root.pid, second)
    assert root.finish().json() == [first, second]


def members_of_group(group):
    members = []
    for pid in all_pids():
        with contextlib.suppress(ProcessLookupError):
            members += [pid] if os.getpgid(pid) == group else []
    return members
