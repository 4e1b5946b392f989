"""The rows of the JSON report as records. A field that was not measured is None."""

from typing import NamedTuple


class Frame(NamedTuple):
    function: str
    file: str
    line: int


class Process(NamedTuple):
    id: int
    parent_id: int | None
    pid: int
    host: str
    argv: tuple[str, ...]
    role: str
    profiled: bool
    cpu_s: float
    elapsed_s: float
    started_at_file: str | None
    started_at_line: int | None
    peak_resident_bytes: int | None
    death: str | None
    python: str | None
    exit_status: int | None
    not_profiled_because: str | None
    ended_at_file: str | None
    ended_at_line: int | None


class Waiting(NamedTuple):
    kind: str
    for_s: float
    on: tuple[int, ...]
    at_least: bool | None


class Thread(NamedTuple):
    id: int
    process_id: int
    tid: int
    name: str | None
    stack: tuple[Frame, ...]
    state: str
    waiting: Waiting | None


class Suspended(NamedTuple):
    process_id: int
    count: int  # type: ignore[assignment]  # It hides the tuple's method.
    stack: tuple[Frame, ...]


class Function(NamedTuple):
    name: str
    file: str
    line: int
    self_cpu_s: float
    total_cpu_s: float
    self_wall_s: float
    total_wall_s: float
    python_s: float | None
    native_s: float | None
    system_s: float | None
    gc_s: float | None
    gil_wait_s: float | None
    core_wait_s: float | None
    blocked_s: float | None
    await_s: float | None
    total_await_s: float | None
    allocated_bytes: int | None
    peak_bytes: int | None
    live_bytes: int | None
    total_allocated_bytes: int | None
    total_peak_bytes: int | None
    total_live_bytes: int | None
    native_allocated_bytes: int | None
    native_peak_bytes: int | None
    native_live_bytes: int | None
    leak_bytes_per_s: int | None
    native: bool
    unknown_s: float | None
    stopped_s: float | None
    guessed_cpu_s: float | None
    guessed_wall_s: float | None
    builtin_s: float | None
    own: bool


class Wait(NamedTuple):
    kind: str
    name: str | None
    seconds: float
    text: str
    on: tuple[int, ...]
    process_ids: tuple[int, ...]
    file: str | None
    line: int | None


class Line(NamedTuple):
    file: str
    line: int
    function: str
    cpu_s: float
    wall_s: float
    total_cpu_s: float
    total_wall_s: float
    python_s: float | None
    native_s: float | None
    system_s: float | None
    gc_s: float | None
    gil_wait_s: float | None
    core_wait_s: float | None
    blocked_s: float | None
    await_s: float | None
    total_await_s: float | None
    allocated_bytes: int | None
    peak_bytes: int | None
    live_bytes: int | None
    total_allocated_bytes: int | None
    total_peak_bytes: int | None
    total_live_bytes: int | None
    native_allocated_bytes: int | None
    native_peak_bytes: int | None
    native_live_bytes: int | None
    leak_bytes_per_s: int | None
    unknown_s: float | None
    stopped_s: float | None
    guessed_cpu_s: float | None
    guessed_wall_s: float | None
    builtin_s: float | None
    own: bool
    waits: tuple[Wait, ...] | None


class LabelTotal(NamedTuple):
    name: str
    cpu_s: float
    wall_s: float
    await_s: float | None
    allocated_bytes: int | None
    peak_bytes: int | None
    live_bytes: int | None


class Finding(NamedTuple):
    kind: str
    text: str
    seconds: float
    file: str | None
    line: int | None
    since_s: float | None
    until_s: float | None
    process_ids: tuple[int, ...] | None


class Task(NamedTuple):
    function: str
    file: str
    line: int
    count: int  # type: ignore[assignment]  # It hides the tuple's method.
    total_s: float
    median_s: float
    max_s: float
    queued_s: float | None
    estimated: bool
    unfinished: int
    workers: int
    submitted_at: Frame | None


class PathPart(NamedTuple):
    function: str
    file: str
    line: int
    seconds: float
