"""The kernel's own accounting, from /proc."""

import contextlib
import os
import re
import time
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from harness.failures import MeasurementError

# The kernel keeps 15 characters of a name.
AGGREGATOR_NAME = "profpython-aggregator"[:15]


@dataclass(frozen=True)
class Memory:
    rss_bytes: int
    pss_bytes: int


def read(path: str) -> str:
    """The text of a file under /proc, or nothing if its process has gone."""
    try:
        return Path("/proc", path).read_text(errors="replace")
    except OSError:
        return ""


def name_of(task_id: int) -> str:
    return read(f"{task_id}/comm").strip()


def descendants() -> list[int]:
    """Every process below the calling one."""
    children = defaultdict(list)
    for entry in filter(str.isdigit, os.listdir("/proc")):
        if fields := read(f"{entry}/stat").rpartition(")")[2].split():
            children[int(fields[1])].append(int(entry))
    found = children[os.getpid()]
    for pid in found:
        found.extend(children[pid])
    return found


def task_ids_after(task_id: int) -> list[int]:
    """The ids that processes and threads may have got since this one, in that order."""
    newest = int(read("loadavg").split()[-1])
    if newest >= task_id:
        return list(range(task_id + 1, newest + 1))
    return [*range(task_id + 1, int(read("sys/kernel/pid_max"))), *range(1, newest + 1)]


def creator_of(task_id: int) -> int | None:
    """A thread's process, or a process's parent. None if there is no such task."""
    ids = re.search(r"^Tgid:\s(\d+)$.*^PPid:\s(\d+)$", read(f"{task_id}/status"), re.M | re.S)
    if ids is None:
        return None
    process, parent = map(int, ids.groups())
    return parent if process == task_id else process


def find_aggregator() -> int:
    for pid in descendants():
        if name_of(pid) == AGGREGATOR_NAME:
            return pid
    raise MeasurementError("no aggregator is running")


def threads_of(pid: int) -> list[int]:
    try:
        return [int(entry) for entry in os.listdir(f"/proc/{pid}/task")]
    except OSError:
        return []


def thread_cpu_s(pid: int, thread_id: int) -> float:
    """Exact to the nanosecond, where /proc/PID/stat counts in ticks. Zero once it has ended."""
    fields = read(f"{pid}/task/{thread_id}/schedstat").split()
    return int(fields[0]) / 1e9 if fields else 0.0


def process_cpu_s(pid: int) -> float:
    """The CPU time of the threads that are still alive."""
    cpu_s = sum(thread_cpu_s(pid, thread_id) for thread_id in threads_of(pid))
    if cpu_s == 0:
        raise MeasurementError(f"process {pid} has gone, or the kernel keeps no schedstat")
    return cpu_s


def descendants_cpu_s() -> float:
    """Of those that are alive, with their threads that have ended."""
    cpu_s = 0.0
    for pid in descendants():
        with contextlib.suppress(OSError):
            cpu_s += time.clock_gettime(~pid << 3 | 2)  # As clock_getcpuclockid makes it.
    return cpu_s


def memory_of(pid: int) -> Memory:
    rows = [line.split() for line in read(f"{pid}/smaps_rollup").splitlines()[1:]]
    if not rows:
        raise MeasurementError(f"process {pid} has gone")
    size_bytes = {row[0]: int(row[1]) * 1024 for row in rows}
    return Memory(rss_bytes=size_bytes["Rss:"], pss_bytes=size_bytes["Pss:"])
