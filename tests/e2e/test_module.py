"""The profpython module: importing it, and load()."""

import json
from pathlib import Path

import pytest
from harness import program

IS_ACTIVE = "import profpython; print(profpython.active())"
SAVED = Path(__file__).parent.parent / "profiles"
LOAD = """
import json, sys, profpython
try:
    profile = profpython.load(*sys.argv[2:], label=sys.argv[1] or None)
except (OSError, profpython.ReportError) as error:
    sys.exit(f"{type(error).__name__}: {error}")
def plain(value):
    if hasattr(value, "_asdict"):
        return {name: plain(each) for name, each in value._asdict().items()}
    return list(map(plain, value)) if isinstance(value, (list, tuple)) else value
rows = {name: plain(value) for name, value in vars(profile).items()}
print(json.dumps(rows))
"""


@pytest.fixture
def with_package(runner):
    return {"PYTHONPATH": runner.build.site_packages}


def without_nulls(value):
    """A record has None for a field that the JSON report leaves out."""
    if isinstance(value, dict):
        return {key: without_nulls(each) for key, each in value.items() if each is not None}
    return list(map(without_nulls, value)) if isinstance(value, list) else value


def test_it_is_active_only_inside_a_run(runner, with_package):
    assert runner.profiled("-I", "-c", IS_ACTIVE).succeeded().stdout == "True\n"
    assert runner.run([runner.launcher, "--prof-off", "-c", IS_ACTIVE]).stdout == "False\n"
    assert runner.stock("-c", IS_ACTIVE, env=with_package).stdout == "False\n"


def test_it_is_active_in_an_adopted_interpreter(runner, stock_python_on_path):
    assert runner.profiled("--prof-run", "python3", "-c", IS_ACTIVE).succeeded().stdout == "True\n"


@pytest.mark.short
def test_it_behaves_as_under_stock_python(runner, with_package):
    runner.same_as_stock(program("module_behaviour"), env=with_package)


def test_load_gives_the_rows_of_the_json_report(runner, with_package):
    arguments = ["--prof-memory", program("label_cases"), "children", "fork"]
    report = runner.record(*arguments, env={"WORK_PIECE_S": 0.05})
    loaded = runner.stock("-c", LOAD, "", runner.profile, env=with_package).json()
    assert (loaded["cpu_s"], loaded["complete"]) == (report["cpu_s"], True)
    for name in ("functions", "lines", "labels"):
        assert report[name]
        for row, expected in zip(loaded[name], report[name], strict=True):
            assert without_nulls({key: row[key] for key in expected}) == without_nulls(expected)
    for row, expected in zip(loaded["processes"], report["processes"], strict=True):
        assert (row["pid"], row["argv"]) == (expected["pid"], expected["argv"])
        assert row["started_at_line"] == (expected["started_at"] or {}).get("line")

    narrowed = json.loads(runner.stock("-c", LOAD, "own", runner.profile, env=with_package).stdout)
    assert 0 < narrowed["cpu_s"] == runner.label_report("own")["cpu_s"] < report["cpu_s"]


@pytest.mark.parametrize("name", ["pool-tasks", "shared-lock"])
def test_load_gives_waits_stacks_tasks_and_the_path(runner, with_package, name):
    profile = SAVED / f"{name}.profpy"
    report = runner.report(profile)
    loaded = runner.stock("-c", LOAD, "", profile, env=with_package).json()
    assert any("waits" in row for row in report["lines"])
    for rows in ("lines", "threads", "suspended", "tasks", "critical_path", "findings"):
        assert without_nulls(loaded[rows]) == without_nulls(report[rows])


def test_load_names_the_cause_of_a_failure(runner, with_package):
    (runner.folder / "-odd").write_text("no profile")
    missing = runner.stock("-c", LOAD, "", "absent.profpy", env=with_package)
    assert missing.stderr.startswith("FileNotFoundError: ")
    foreign = runner.stock("-c", LOAD, "", "-odd", env=with_package)
    assert foreign.stderr.startswith(f"ReportError: {runner.folder}/-odd: ")
