"""What the text views make of real programs."""

import json
import re

import pytest
from call_paths import call_paths
from harness import Report
from saved_profiles import printed, saved

POOL_WORKER = "multiprocessing pool worker"


def first_row(text, heading):
    return text.partition(f"\n{heading}")[2].splitlines()[1]


@pytest.mark.parametrize(
    ("name", "role", "count", "task"),
    [
        ("joblib", "loky worker", 2, "work"),
        ("fork-pool", POOL_WORKER, 2, "work"),
        ("spawn-pool", POOL_WORKER, 2, "burn"),
        ("manager", "multiprocessing process", 3, "work"),
    ],
)
def test_workers_are_named_and_lead_to_the_users_lines(runner, name, role, count, task):
    summary = printed(runner, name, columns=80)
    assert f"{count} \N{MULTIPLICATION SIGN} {role}" in summary
    assert "\nHottest lines" in summary
    functions = printed(runner, name, "--view=lines").split("\n\n")[2:]
    first_function = next(text for text in functions if " <module> " not in text)
    assert re.search(r"% +(spin +\S*_truth|burn +\S*cases)", first_function)
    assert re.search(r"% +\d+ +(for _ in|pass|sum\(number)", first_function)

    paths = call_paths(printed(runner, name, "--view=tree"))
    assert any(path.endswith(f"{role} > {task}") for path in paths)
    assert "_bootstrap " in printed(runner, name, "--view=tree", "--all-frames")
    assert printed(runner, name, "--view=processes").count(f"  {role}  ") == count


@pytest.mark.parametrize(
    ("name", "role"),
    [("fault-serialization", "executor worker"), ("fault-worker-startup", POOL_WORKER)],
)
def test_workers_are_named_beside_a_finding(runner, name, role):
    assert f"2 \N{MULTIPLICATION SIGN} {role}" in printed(runner, name, columns=80)
    assert printed(runner, name, "--view=processes").count(f"  {role}  ") == 2


def test_waiting_program_shows_its_line_and_not_the_idle_pool(runner):
    waits = printed(runner, "idle-pool").partition("Where it waited")[2]
    assert re.search(r"idle_pool\.py:7 +time\.sleep\(1\.5\)", waits)
    wall = printed(runner, "idle-pool", "--metric=wall")
    assert "idle_pool.py" in first_row(wall, "Hottest lines")
    assert "selectors" not in wall


def test_users_line_names_the_library_call_that_took_its_time(runner):
    summary = printed(runner, "script")
    row = first_row(summary, "Hottest lines")
    assert re.search(r"copies\.py:16 +deepcopy\(rows\) .*in copy\.deepcopy", row)
    assert " copy.py:" not in summary
    assert " copy.py:" in printed(runner, "script", "--all-frames")


def test_summary_names_the_slow_test_and_its_name_selects_it(runner):
    summary = printed(runner, "pytest")
    assert "check_sample.py::test_nap" in first_row(summary, "Slowest tests")
    assert re.search(r"::test_nap +\S*check_sample\.py:\d+( +|\n +└ )time\.sleep\(0\.5\)", summary)
    narrowed = printed(runner, "pytest", "--view=labels", "--label=test_nap")
    assert "check_sample.py::test_nap" in narrowed
    assert "collection" not in narrowed


def test_text_names_the_await(runner):
    text = printed(runner, "asyncio", "--view=lines")
    assert re.search(r"# fetch.*\n.*waited .* in await", text), text
    assert "await_cases.py:" in first_row(printed(runner, "asyncio", "--metric=await"), "Lines")


def test_summary_says_how_a_worker_died(runner):
    assert "killed by SIGKILL" in printed(runner, "killed-worker")


def test_leak_is_flagged_and_neither_a_cache_nor_a_result_is(runner):
    leaks = printed(runner, "memory").partition("Likely leaks")[2].partition("\n\n")[0]
    assert len(leaks.splitlines()) == 2
    assert "# at: leak" in leaks


def test_profile_that_was_cut_off_keeps_its_first_part(runner):
    report = runner.report(saved("cut-off"))
    assert not report["complete"]
    assert report.seconds("burn") > 0


def test_stacks_that_brief_threads_borrow_are_said_to_be_guessed(runner):
    report = runner.report(saved("guessed"))
    assert 0 < report["guessed_cpu_s"] < report["cpu_s"]
    assert "guess" in printed(runner, "guessed").partition("More:")[0]


def test_focus_keeps_what_runs_inside_a_function(runner):
    whole = Report(json.loads(printed(runner, "fork-pool", "--format=json")))
    focused = json.loads(printed(runner, "fork-pool", "--format=json", "--focus=work"))
    assert focused["cpu_s"] == pytest.approx(whole.seconds("work"))
    assert {process["role"] for process in focused["processes"]} == {POOL_WORKER}


def test_threads_of_a_process_add_up_to_it(runner):
    whole = json.loads(printed(runner, "fault-gil", "--format=json"))
    parts = [
        json.loads(printed(runner, "fault-gil", "--format=json", f"--thread={thread['tid']}"))
        for thread in whole["threads"]
    ]
    assert len(parts) > 2
    assert sum(part["cpu_s"] for part in parts) == pytest.approx(whole["cpu_s"])


@pytest.mark.parametrize(
    ("option", "settings", "status", "words"),
    [
        ("--focus=absent", "", 2, "no function named 'absent'"),
        ("--thread=absent", "", 2, "no thread has the name or id 'absent'"),
        ("--own=scikit-learn", "", 0, "no sampled code is in 'scikit-learn'"),
        ("--view=tree", "[tool.profpython]\nowns = ['a']", 2, "pyproject.toml, line 2"),
    ],
)
def test_name_that_selects_nothing_is_reported(runner, option, settings, status, words):
    (runner.folder / "pyproject.toml").write_text(settings)
    outcome = runner.run_reporter(saved("script"), option)
    assert outcome.status == status
    assert words in outcome.stderr
