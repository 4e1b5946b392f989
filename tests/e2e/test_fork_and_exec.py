"""Starting, replacing and waiting for processes is as under python."""

import pytest
from confinement import as_pid_1, as_subreaper
from harness import program

CASES = program("fork_cases")


def assert_same_and_recorded(runner, work, case, **settings):
    runner.same_as_stock(CASES, case, **settings)
    report = runner.final_report()
    assert report["complete"]
    work.assert_recorded()
    return report


def test_forked_child_ends_when_its_only_thread_returns(runner, work):
    assert_same_and_recorded(runner, work, "only_thread_returns")


def test_forked_child_that_shuts_down_prints_no_summary(runner, work):
    outcome = runner.profiled(CASES, "child_exits_normally", quiet=False)
    assert outcome.stdout == "4\n"
    assert outcome.stderr.count("profpython-report") == 1
    work.assert_recorded()


def test_daemon_is_recorded_after_it_has_detached(runner, work):
    assert_same_and_recorded(runner, work, "daemon")


def test_sampling_goes_on_after_a_failed_exec(runner, work):
    assert len(assert_same_and_recorded(runner, work, "failed_exec")["processes"]) == 1


def test_work_before_the_exec_of_another_program_is_kept(runner, work):
    assert_same_and_recorded(runner, work, "exec_other_program", status=5)


def test_children_join_however_they_are_started(runner, work):
    assert_same_and_recorded(runner, work, "every_way_to_start")
    assert len({pid for _name, _seconds, pid in runner.truth_entries()}) == 6


def test_fork_from_native_code_is_harmless(runner, work):
    assert_same_and_recorded(runner, work, "fork_behind_pythons_back")


@pytest.mark.parametrize("role", [list, as_subreaper, as_pid_1], ids=["plain", "subreaper", "init"])
def test_waiting_for_all_children_finds_only_the_programs_own(runner, work, role):
    assert_same_and_recorded(runner, work, "wait_for_all", under=role())


def test_root_as_pid_1_prints_its_summary_and_finishes_the_profile(runner, work):
    outcome = runner.profiled(program("three_processes"), under=as_pid_1(), quiet=False)
    assert "profpython-report" in outcome.succeeded().stderr
    assert runner.report()["complete"]
    work.assert_recorded()


@pytest.mark.parametrize("extra_threads", [0, 1])
@pytest.mark.short
def test_fork_warns_only_of_the_programs_own_threads(runner, extra_threads):
    runner.same_as_stock(CASES, "count_fork_warnings", extra_threads, options=["--prof-rate=1000"])


def test_program_can_enter_a_user_namespace(runner, work):
    if runner.stock(CASES, "new_user_namespace").status != 0:
        pytest.skip("this machine does not allow user namespaces")
    assert runner.profiled(CASES, "new_user_namespace") == (0, "", "")
    work.assert_recorded()
