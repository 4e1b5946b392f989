"""Runs every chosen tool on every chosen script, and keeps the failures in their places."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from harness.failures import MISSING, Failure, attempt
from harness.streams import Series, run_series
from harness.tables import Table
from harness.tools import Profpython, Tool

T = TypeVar("T")

# By script, then by tool.
Grid = dict[str, dict[str, list[T] | Failure]]


def run_grid(
    scripts: dict[str, Path], tools: list[Tool], series_for: Callable[[Tool, Path], Series[T]]
) -> Grid[T]:
    versions = {tool.name: attempt(tool.version) for tool in tools}
    missing = {name: found for name, found in versions.items() if isinstance(found, Failure)}
    measured = run_series(
        {
            (name, tool.name): series_for(tool, script)
            for name, script in scripts.items()
            for tool in tools
            if tool.name not in missing
        }
    )
    return {
        name: {tool.name: missing.get(tool.name) or measured[name, tool.name] for tool in tools}
        for name in scripts
    }


def note_failures(table: Table, grid: Grid[T]) -> None:
    for script, by_tool in grid.items():
        for tool, result in by_tool.items():
            if isinstance(result, Failure):
                subject = tool if result.label == MISSING else f"{tool} on {script}"
                table.note_failure(subject, result)
                table.has_failed |= tool == Profpython.name
