"""What the tests of the recipes in docs/workers.md share."""

import os
from pathlib import Path

from harness import SCENARIOS, STOCK

PROGRAMS = Path(__file__).parent / "programs"

# As in an activated venv, whose programs can import _truth.
VARIABLES = {
    "PATH": f"{Path(STOCK).parent}{os.pathsep}{os.environ['PATH']}",
    "PYTHONPATH": SCENARIOS,
}


def pids_with_role(report, role):
    return {process["pid"] for process in report["processes"] if process["role"] == role}


def view(runner, name):
    arguments = (runner.profile, f"--view={name}")
    return runner.run_reporter(*arguments, env={"COLUMNS": 200}).succeeded().stdout


def callers_in_tree(runner, function):
    """For each row of the function in the tree, the name in the row that it hangs under."""
    rows = []  # The column and the text of each name.
    for line in view(runner, "tree").splitlines():
        if "%" in line[:15]:
            name = line[24:].lstrip(" │├└")
            rows.append((len(line) - len(name), name.partition("  ")[0]))
    return {
        next(outer for start, outer in reversed(rows[:index]) if start < column)
        for index, (column, name) in enumerate(rows)
        if name.rpartition(".")[2] == function
    }


def assert_tree_starts_at(runner, function, role):
    callers = callers_in_tree(runner, function)
    assert callers, view(runner, "tree")
    assert all(role in caller for caller in callers), view(runner, "tree")
