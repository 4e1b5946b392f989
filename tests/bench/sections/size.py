"""How fast a profile grows."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

from harness import profiles
from harness.failures import Failure
from harness.process_tree import run_command, scratch_folder
from harness.settings import WORKLOADS, Settings
from harness.streams import Series, run_series
from harness.tables import MEGABYTE, Findings, Table, verdict

TARGET_MB_PER_HOUR = 5
LONG_RUN_FACTOR = 4
UNSTEADY_WORKLOADS = {"tests"}  # It keeps meeting new code, and cannot be made longer.


@dataclass(frozen=True)
class Recording:
    size_bytes: int
    cpu_s: float


def record(settings: Settings, script: Path, factor: int) -> Recording:
    command = profiles.profpython_command(settings, script, str(factor * settings.scale))
    with scratch_folder() as folder:
        run = run_command(settings, command, folder, factor * settings.timeout_s).checked()
        return Recording(profiles.profile_in(folder).stat().st_size, run.cpu_s)


def record_both(settings: Settings, script: Path, _repeat: int) -> tuple[Recording, Recording]:
    return record(settings, script, 1), record(settings, script, LONG_RUN_FACTOR)


def measure(settings: Settings) -> Findings:
    results = run_series(
        {
            workload: Series(partial(record_both, settings, script), 1)
            for workload, script in settings.select(WORKLOADS).items()
            if workload not in UNSTEADY_WORKLOADS
        }
    )
    table = Table(
        "Growth of the profile at 100 Hz, for each hour of CPU time: the difference between a "
        f"short run and one {LONG_RUN_FACTOR} times as long, which leaves out what is stored once.",
        ["workload", "short run", "long run", "MB an hour", "target", "met"],
    )
    for workload, runs in results.items():
        if isinstance(runs, Failure):
            table.add_failure(workload, runs)
            continue
        short, long = runs[0]
        hours = (long.cpu_s - short.cpu_s) / 3600
        if hours <= 0:
            table.add_failure(workload, Failure("too short", "the long run took no longer"))
            continue
        growth_mb = (long.size_bytes - short.size_bytes) / MEGABYTE / hours
        table.add(
            workload,
            *(f"{run.size_bytes:,} bytes, {run.cpu_s:.1f} s" for run in (short, long)),
            f"{growth_mb:.2f}",
            f"{TARGET_MB_PER_HOUR}",
            verdict(growth_mb, TARGET_MB_PER_HOUR),
        )
    return Findings([table], results)
