"""`profpython.load`: a saved profile as records."""

import json
import os
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

from ._notebook import frame
from ._records import (
    Finding,
    Frame,
    Function,
    LabelTotal,
    Line,
    PathPart,
    Process,
    Suspended,
    Task,
    Thread,
    Wait,
    Waiting,
)
from ._report_command import ReportError, run_report

__all__ = [
    "Finding",
    "Frame",
    "Function",
    "LabelTotal",
    "Line",
    "PathPart",
    "Process",
    "Profile",
    "ReportError",
    "Suspended",
    "Task",
    "Thread",
    "Wait",
    "Waiting",
    "load",
]

_Record = TypeVar("_Record", bound=NamedTuple)

# The fields that hold a record, or a list of them.
_NESTED: dict[str, type[Any]] = {
    "stack": Frame,
    "submitted_at": Frame,
    "waiting": Waiting,
    "waits": Wait,
}


@dataclass(frozen=True)
class Profile:
    """What `load` returns. `pandas.DataFrame` takes each of the lists as it is."""

    complete: bool
    attached: bool
    elapsed_s: float
    cpu_s: float
    profiler_cpu_s: float
    lost_samples: int
    guessed_cpu_s: float | None = field(repr=False)
    guessed_wall_s: float | None = field(repr=False)
    processes: list[Process] = field(repr=False)
    functions: list[Function] = field(repr=False)
    lines: list[Line] = field(repr=False)
    labels: list[LabelTotal] = field(repr=False)
    findings: list[Finding] = field(repr=False)
    threads: list[Thread] = field(repr=False)
    suspended: list[Suspended] = field(repr=False)
    tasks: list[Task] = field(repr=False)
    critical_path: list[PathPart] = field(repr=False)
    _arguments: tuple[str, ...] = field(repr=False, compare=False)

    def text(self) -> str:
        """The summary. Like `html`, it reads the files again."""
        return run_report(*self._arguments)

    def html(self) -> str:
        """The HTML report, as one page."""
        return run_report("--format=html", *self._arguments)

    def _repr_html_(self) -> str:
        return frame(self.html())


def _value(name: str, value: object) -> object:
    if isinstance(value, list):
        return tuple(_value(name, item) for item in value)
    return _record(_NESTED[name], value) if isinstance(value, dict) else value


def _record(kind: type[_Record], row: dict[str, Any]) -> _Record:
    return kind._make(_value(name, row.get(name)) for name in kind._fields)


def _records(kind: type[_Record], rows: list[dict[str, Any]]) -> list[_Record]:
    return [_record(kind, row) for row in rows]


def _flatten_process(row: dict[str, Any]) -> dict[str, Any]:
    places = {
        f"{place}_{part}": (row[place] or {}).get(part)
        for place in ("started_at", "ended_at")
        for part in ("file", "line")
    }
    return {**row, **places, "death": (row.get("death") or {}).get("text")}


def load(
    *paths: str | os.PathLike[str], label: str | None = None, process: int | None = None
) -> Profile:
    """Reads a profile, or merges several. A folder, by default .profpython, stands for its newest.

    `label` and `process` keep only that label's work, or that of the process with that id. Raises
    FileNotFoundError for a missing path, and ReportError if what it holds cannot be reported.
    """
    arguments = [os.path.abspath(path) for path in paths or [".profpython"]]
    for path in arguments:
        os.stat(path)
    filters = {"label": label, "process": process}
    arguments += [f"--{name}={value}" for name, value in filters.items() if value is not None]
    report = json.loads(run_report("--format=json", *arguments))
    return Profile(
        complete=report["complete"],
        attached=report.get("attached", False),
        elapsed_s=report["elapsed_s"],
        cpu_s=report["cpu_s"],
        profiler_cpu_s=report["profiler_cpu_s"],
        lost_samples=report["lost_samples"],
        guessed_cpu_s=report.get("guessed_cpu_s"),
        guessed_wall_s=report.get("guessed_wall_s"),
        processes=_records(Process, [_flatten_process(row) for row in report["processes"]]),
        functions=_records(Function, [{"native": False, **row} for row in report["functions"]]),
        lines=_records(Line, report["lines"]),
        labels=_records(LabelTotal, report["labels"]),
        findings=_records(Finding, report["findings"]),
        threads=_records(Thread, report["threads"]),
        suspended=_records(Suspended, report["suspended"]),
        tasks=_records(Task, report["tasks"]),
        critical_path=_records(PathPart, report["critical_path"]),
        _arguments=tuple(arguments),
    )
