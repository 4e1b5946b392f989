"""What the text views make of real pools."""

import re
from collections import Counter

import pytest
from call_paths import call_paths
from harness import SCENARIOS

POOL_WORKER = "multiprocessing pool worker"
HELPERS = {"resource tracker", "fork server"}
WIDE = {"COLUMNS": 160}


def view(runner, *options):
    return runner.run_reporter(runner.profile, *options, env=WIDE).succeeded().stdout


def first_row(text, heading):
    return text.partition(f"\n{heading}")[2].splitlines()[1]


@pytest.mark.parametrize(
    ("scenario", "role", "count", "others"),
    [
        ("joblib_loky", "loky worker", 2, []),
        ("joblib_multiprocessing", POOL_WORKER, 2, []),
        ("pool_fork", POOL_WORKER, 2, []),
        ("pool_forkserver", POOL_WORKER, 2, []),
        ("executor", "executor worker", 2, []),
        ("manager_spawn", "multiprocessing process", 3, ["multiprocessing manager"]),
    ],
)
def test_workers_are_named_and_lead_to_the_users_lines(runner, scenario, role, count, others):
    path = SCENARIOS / f"{scenario}.py"
    summary = runner.profiled(path, quiet=False).succeeded().stderr
    assert len(summary.splitlines()) <= 24
    assert max(len(line) for line in summary.splitlines()) <= 80
    assert f"{count} \N{MULTIPLICATION SIGN} {role}" in summary
    assert re.search(r"% +spin +_truth", first_row(summary, "Hottest functions"))
    assert re.search(r"_truth\.py:\d+ +(for _ in|pass)", first_row(summary, "Hottest lines"))

    report = runner.report()
    names = [row["role"] for row in report["processes"] if row["profiled"]]
    roles = Counter(name for name in names if name not in HELPERS)
    assert roles == Counter(["main", *[role] * count, *others])
    assert {row["file"] for row in report["functions"] if row["name"] == "work"} == {str(path)}

    assert any(path.endswith(f"{role} > work") for path in call_paths(view(runner, "--view=tree")))
    assert "_bootstrap " in view(runner, "--view=tree", "--all-frames")
    assert view(runner, "--view=processes").count(f"  {role}  ") == count


def test_xdist_workers_start_at_the_test(runner):
    options = ["-n", "2", "-p", "no:cacheprovider", f"--basetemp={runner.base / 'inner'}"]
    report = runner.record("-m", "pytest", *options, SCENARIOS / "pytest_xdist.py")
    assert [row["role"] for row in report["processes"]].count("pytest-xdist worker") == 2
    paths = call_paths(view(runner, "--view=tree"))
    assert any("pytest-xdist worker > test_work" in path for path in paths)


def test_waiting_program_shows_its_line_and_not_the_idle_pool(runner):
    script = runner.folder / "waits.py"
    script.write_text(
        "import multiprocessing, time\n"
        "with multiprocessing.get_context('fork').Pool(3):\n"
        "    time.sleep(1.5)\n"
    )
    summary = runner.profiled(script, quiet=False).succeeded().stderr
    assert re.search(r"waits\.py:3 +time\.sleep\(1\.5\)", summary.partition("Where it waited")[2])
    wall = view(runner, "--metric=wall")
    assert "waits.py" in first_row(wall, "Hottest lines")
    assert "selectors" not in wall


def test_users_line_names_the_library_call_that_took_its_time(runner):
    script = runner.folder / "copies.py"
    script.write_text(
        "import time; from copy import deepcopy\n"
        "rows = [[n] for n in range(5000)]\n"
        "while time.thread_time() < 0.6:\n"
        "    deepcopy(rows)\n"
    )
    runner.record(script)
    row = first_row(view(runner), "Hottest lines")
    assert re.search(r"copies\.py:4 +deepcopy\(rows\) .*in copy\.deepcopy", row)
    assert " copy.py:" not in view(runner)
    assert " copy.py:" in view(runner, "--all-frames")
