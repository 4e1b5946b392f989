"""Starts programs/crowd.py, and watches its processes from outside."""

import time
from pathlib import Path

from harness import kernel, profiles
from harness.process_tree import Command
from harness.settings import PROGRAMS, Settings

METHODS = {"spawn": "spawned", "fork": "forked"}


def crowd_command(
    settings: Settings,
    method: str,
    workers: int,
    burst_s: float,
    pause_s: float = 0,
    is_profiled: bool = True,
) -> Command:
    arguments: list[str | Path] = [PROGRAMS / "crowd.py", method]
    arguments += map(str, (workers, burst_s, pause_s))
    if is_profiled:
        return profiles.profpython_command(settings, *arguments)
    return [settings.python, *arguments]


def percent_of_a_core(pids: list[int], window_s: float) -> list[float]:
    """What each process uses during the next `window_s`."""
    start_s = time.perf_counter()
    before = [kernel.process_cpu_s(pid) for pid in pids]
    time.sleep(window_s)
    elapsed_s = time.perf_counter() - start_s
    after = [kernel.process_cpu_s(pid) for pid in pids]
    return [100 * (end - start) / elapsed_s for start, end in zip(before, after, strict=True)]
