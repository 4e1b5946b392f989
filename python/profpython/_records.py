"""The rows of the JSON report as flat records. A field that was not measured is None."""

from typing import NamedTuple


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
