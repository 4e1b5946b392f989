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
    assert "\nHottest lines" in summary
    # How much room findings take, and how imports rank beside one line, depend on the machine.
    functions = view(runner, "--view=lines").split("\n\n")[2:]
    first_function = next(text for text in functions if " <module> " not in text)
    assert re.search(r"% +spin +_truth", first_function)
    assert re.search(r"% +\d+ +(for _ in|pass)", first_function)

    report = runner.report()
    names = [row["role"] for row in report["processes"] if row["profiled"]]
    roles = Counter(name for name in names if name not in HELPERS)
    assert roles == Counter(["main", *[role] * count, *others])
    assert {row["file"] for row in report["functions"] if row["name"] == "work"} == {str(path)}

    assert any(path.endswith(f"{role} > work") for path in call_paths(view(runner, "--view=tree")))
    assert "_bootstrap " in view(runner, "--view=tree", "--all-frames")
    assert view(runner, "--view=processes").count(f"  {role}  ") == count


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


def test_summary_names_the_slow_test_and_its_name_selects_it(runner):
    (runner.folder / "test_some.py").write_text(
        "import time\ndef test_quick():\n    pass\ndef test_slow():\n    time.sleep(1)\n"
    )
    options = ["-q", "-p", "no:cacheprovider", "-p", "no:xdist", "test_some.py"]
    summary = runner.profiled("-m", "pytest", *options, quiet=False).succeeded().stderr
    assert len(summary.splitlines()) <= 24
    assert "test_some.py::test_slow" in first_row(summary, "Slowest tests")
    # A sample in another test's setup adds a longer name, which moves the source to the next line.
    assert re.search(r"::test_slow +test_some\.py:5( +|\n +└ )time\.sleep\(1\)", summary)
    narrowed = view(runner, "--view=labels", "--label=test_slow")
    assert "test_some.py::test_slow" in narrowed
    assert "collection" not in narrowed


def test_json_parts_add_up_and_text_names_the_await(runner):
    script = runner.folder / "awaits.py"
    script.write_text(
        "import asyncio\nasync def main():\n    await asyncio.sleep(0.6)\nasyncio.run(main())\n"
    )
    lines = runner.record(script)["lines"]
    assert sum(row["cpu_s"] for row in lines) > 0
    for row in lines:
        parts = row["python_s"] + row["native_s"] + row["system_s"] + row["gc_s"] + row["unknown_s"]
        assert parts == pytest.approx(row["cpu_s"], abs=1e-6)
    text = view(runner, "--view=lines")
    assert re.search(r"sleep\(0\.6\).*\n.*waited .* in await", text), text
    assert "awaits.py:3" in first_row(view(runner, "--metric=await"), "Lines")
