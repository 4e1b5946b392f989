"""Under limits, in sandboxes and without privileges, the program runs and is profiled if it can."""

import os

import pytest
from confinement import (
    NOBODY,
    after_shell,
    as_nobody,
    needs_root,
    with_limit,
    with_seccomp,
    with_task_limit,
)
from harness import Report, program
from test_sampling import assert_churn_is_named_right

CASES = program("limit_cases")
CROWD = program("crowd_cases")
CROWD_COUNT = 12
OPTIONAL_CALLS = ["process_vm_readv", "close_range", "unshare", "timer_create"]


def assert_runs_with_one_warning_at_most(runner, *arguments, under=(), **settings):
    """With the default output, whose failure must not stop the program."""
    expected = runner.stock(*arguments, under=under, **settings).succeeded()
    outcome = runner.run([*under, runner.launcher, "--prof-quiet", *arguments], **settings)
    assert outcome[:2] == expected[:2], outcome.stderr
    assert outcome.stderr.splitlines() == outcome.messages
    assert len(outcome.messages) <= 1
    return outcome


def assert_spin_is_sampled_in_the_root(runner):
    report = Report(runner.run_reporter("--format=json", "--process=1").json())
    assert report["complete"]
    assert report["cpu_s"] >= 0.05
    assert report.seconds("spin") > 0


@pytest.mark.parametrize("count", [5, 8, 32])
def test_program_gets_every_descriptor_that_its_limit_allows(runner, count):
    limit = with_limit("NOFILE", count)
    outcome = assert_runs_with_one_warning_at_most(
        runner, CASES, "use_every_descriptor", under=limit
    )
    assert count < 32 or not outcome.messages
    if not outcome.messages:
        assert_spin_is_sampled_in_the_root(runner)


def test_program_can_forbid_itself_new_descriptors(runner):
    assert_runs_with_one_warning_at_most(runner, CASES, "forbid_new_descriptors")
    assert_spin_is_sampled_in_the_root(runner)


def test_profiler_takes_little_of_a_limited_address_space(runner, work):
    if runner.build.is_sanitized:
        pytest.skip("ASan reserves terabytes of address space")
    limit = with_limit("AS", 256 << 20)
    stock_mib = runner.stock(CASES, "free_address_space", under=limit).json()
    assert runner.profiled(CASES, "free_address_space", under=limit).json() >= stock_mib - 24
    work.assert_recorded()


def test_program_runs_where_no_process_or_thread_can_be_started(runner):
    user = as_nobody() if os.geteuid() == 0 else []  # The limit does not bind root.
    under = [*user, *with_limit("NPROC", 1)]
    assert assert_runs_with_one_warning_at_most(runner, CASES, "work", under=under).messages


@needs_root
@pytest.mark.parametrize(
    "case",
    ["pool", "last_is_spawned", "last_is_a_thread", "last_is_a_shell", "shell_forks_the_last"],
)
def test_sampler_threads_give_way_at_a_limit_on_processes(runner, case):
    if case.startswith("shell") and runner.build.is_sanitized:
        pytest.skip("ASan's library must be loaded first, so the shell does not get the runtime")
    runner.stock(CROWD, case, under=with_task_limit(CROWD_COUNT)).succeeded()
    with_aggregator = with_task_limit(CROWD_COUNT + 1)
    outcome = runner.profiled(CROWD, case, under=with_aggregator, quiet=False).succeeded()
    assert " ".join(outcome.stderr.split()).count("gave up its threads") == 1
    report = runner.report()
    assert [loss["cause"] for loss in report["losses"]] == ["thread_limit"]
    assert report.seconds("hot_spot") > 0


@needs_root
def test_program_that_passes_the_limit_on_processes_gets_its_error(runner):
    expected = runner.stock(CROWD, "too_many", under=with_task_limit(CROWD_COUNT))
    assert expected.stdout.count("Resource temporarily unavailable") == 2
    outcome = runner.profiled(CROWD, "too_many", under=with_task_limit(CROWD_COUNT + 1))
    assert outcome[:2] == expected[:2]


@needs_root
def test_sandboxed_program_is_not_made_to_ask_for_room(runner):
    with_seccomp("kill", [])  # Skips where the numbers of the calls are not known.
    outcome = runner.profiled(CROWD, "fork_under_filter", under=as_nobody()).succeeded()
    assert "Resource temporarily unavailable" in outcome.stdout


def test_thread_without_a_stack_is_no_limit_on_processes(runner):
    runner.same_as_stock(CROWD, "huge_stack")
    assert runner.report()["complete"]


def test_program_runs_where_no_file_may_grow(runner):
    limit = with_limit("FSIZE", 0)
    assert assert_runs_with_one_warning_at_most(runner, "-B", CASES, "work", under=limit).messages


def test_program_is_sampled_where_no_signal_can_be_queued(runner, work):
    work.lengthen()
    runner.profiled(program("one_hot_spot"), 0.3, under=with_limit("SIGPENDING", 0)).succeeded()
    work.assert_recorded()


def test_program_is_sampled_on_a_small_stack(runner, work):
    runner.profiled(program("one_hot_spot"), under=with_limit("STACK", 512 << 10)).succeeded()
    work.assert_recorded()


def test_read_only_folder_is_one_warning(runner):
    assert assert_runs_with_one_warning_at_most(runner, CASES, "work", cwd="/proc").messages


def test_deleted_folder_is_one_warning(runner):
    under = after_shell("mkdir gone; cd gone; rmdir ../gone")
    assert assert_runs_with_one_warning_at_most(runner, CASES, "work", under=under).messages


@pytest.mark.parametrize("exists", [True, False], ids=["existing", "missing"])
def test_very_long_tmpdir_does_not_matter(runner, work, exists):
    folder = runner.base.joinpath(*["long" * 50] * 5)
    if exists:
        folder.mkdir(parents=True)
    outcome = runner.profiled(program("three_processes"), env={"TMPDIR": folder})
    assert outcome == (0, "0 0\n", "")
    work.assert_recorded()


@needs_root
def test_recording_goes_on_after_privileges_are_dropped(runner, work):
    outcome = runner.profiled(CASES, "drop_privileges", NOBODY).succeeded()
    assert outcome.stderr == ""
    report = runner.report()
    assert report["complete"]
    assert [row["profiled"] for row in report["processes"]] == [True, True]
    for name, used_s in zip(("parent", "child"), outcome.stdout.split(), strict=True):
        work.assert_matches(report.seconds(name), float(used_s), what=name)


@needs_root
def test_child_started_as_another_user_joins_the_run(runner, work):
    runner.profiled(CASES, "start_child_under", *as_nobody()).succeeded()
    work.assert_recorded()


@pytest.mark.parametrize("action", ["errno", "kill"])
@pytest.mark.parametrize("calls", [*OPTIONAL_CALLS, "all"])
def test_sandbox_that_forbids_a_system_call_is_still_profiled(runner, work, action, calls):
    if calls in ("timer_create", "all"):
        work.lengthen()
    sandbox = with_seccomp(action, OPTIONAL_CALLS if calls == "all" else [calls])
    assert runner.profiled(program("three_processes"), under=sandbox) == (0, "0 0\n", "")
    assert runner.report()["complete"]
    work.assert_recorded()


def test_trials_of_a_filter_leave_a_process_dumpable_and_its_signals_unblocked(runner):
    code = (
        "import ctypes, signal; PR_GET_DUMPABLE = 3; "
        "print(ctypes.CDLL(None).prctl(PR_GET_DUMPABLE), signal.pthread_sigmask(0, []))"
    )
    outcome = runner.profiled("-c", code, under=with_seccomp("kill", OPTIONAL_CALLS))
    assert outcome == (0, "1 set()\n", "")


@pytest.mark.parametrize("call", ["getpeername", "waitid"])
def test_sandbox_may_forbid_the_calls_that_describe_waits(runner, call):
    outcome = runner.profiled(CASES, "wake_and_end_a_child", under=with_seccomp("kill", [call]))
    assert outcome == (0, "15\n", "")


def test_tasks_of_a_pool_are_not_read_after_a_late_filter(runner):
    with_seccomp("kill", [])  # Skips where the numbers of the calls are not known.
    if runner.build.is_sanitized:
        pytest.skip("ASan gives each thread a signal stack")
    runner.same_as_stock(program("self_confinement"), "late_filter_and_pool")


def test_reused_descriptors_stay_the_programs_without_a_private_table(runner, work):
    work.lengthen()
    sandbox = with_seccomp("errno", ["close_range", "unshare"])
    outcome = runner.profiled(program("descriptor_cases"), "reuse_all", under=sandbox)
    assert outcome == (0, "0 0\n", "")
    work.assert_recorded()


def test_freed_code_is_harmless_without_process_vm_readv(runner):
    sandbox = with_seccomp("errno", OPTIONAL_CALLS)
    outcome = runner.profiled("--prof-rate=1000", program("code_churn"), 0, under=sandbox)
    assert outcome == (0, "done\n", "")
    assert_churn_is_named_right(runner)


@pytest.mark.parametrize(
    "case", [pytest.param("keep_a_capability", marks=needs_root), "small_signal_stack"]
)
def test_program_that_confines_itself_is_unharmed_and_recorded(runner, work, case):
    runner.same_as_stock(program("self_confinement"), case)
    work.assert_recorded()


@pytest.mark.parametrize(
    ("case", "library"),
    [
        ("new_network", None),
        ("new_network", "libc.so.6"),
        ("new_network_by_number", "libc.so.6"),
        ("late_filter", None),
        ("late_filter", "libc.so.6"),
        pytest.param("late_filter_by_number", None, marks=needs_root),
    ],
)
def test_namespace_or_fatal_filter_is_harmless_however_it_is_reached(runner, work, case, library):
    with_seccomp("kill", [])  # Skips where the numbers of the calls are not known.
    if case.startswith("late_filter"):
        work.lengthen()
        if library is not None and runner.build.is_sanitized:
            pytest.skip("ASan's own prctl stands between the hook and the C library")
    runner.same_as_stock(program("self_confinement"), case, env={"C_LIBRARY": library})
    work.assert_recorded()
