"""How fast a profile grows."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

from harness import profiles
from harness.failures import Failure, MeasurementError
from harness.process_tree import run_command, scratch_folder
from harness.settings import WORKLOADS, Settings
from harness.streams import Series, run_series
from harness.tables import MEGABYTE, Findings, Table, verdict

TARGET_MB_PER_HOUR = 5
LENGTH_FACTOR = 6
# The parts of a run between which it is steady. Imports and shutdown lie outside.
STEADY_FROM, STEADY_UNTIL = 0.3, 0.95
UNSTEADY_WORKLOADS = {"tests", "web"}  # One keeps meeting new code, and the other needs clients.


@dataclass(frozen=True)
class Growth:
    file_bytes: int
    steady_bytes: int
    compressed_bytes: int
    steady_cpu_s: float


def record(settings: Settings, script: Path, _repeat: int) -> Growth:
    command = profiles.profpython_command(settings, script, str(LENGTH_FACTOR * settings.scale))
    with scratch_folder() as folder:
        run = run_command(settings, command, folder, LENGTH_FACTOR * settings.timeout_s).checked()
        checkpoints = profiles.read_checkpoints(folder)
    wall_s = run.root.wall_s
    steady = [mark for mark in checkpoints if STEADY_FROM <= mark.time_s / wall_s <= STEADY_UNTIL]
    if len(steady) < 2:
        raise MeasurementError("it needs two checkpoints: raise --scale", label="too short")
    return Growth(
        file_bytes=checkpoints[-1].size_bytes,
        steady_bytes=steady[-1].size_bytes - steady[0].size_bytes,
        compressed_bytes=steady[-1].compressed_bytes - steady[0].compressed_bytes,
        steady_cpu_s=(steady[-1].time_s - steady[0].time_s) * run.cpu_s / wall_s,
    )


def measure(settings: Settings) -> Findings:
    results = run_series(
        {
            workload: Series(partial(record, settings, script), 1)
            for workload, script in settings.select(WORKLOADS).items()
            if workload not in UNSTEADY_WORKLOADS
        }
    )
    table = Table(
        "Growth of the profile at 100 Hz, for each hour of CPU time. It is taken between the "
        f"checkpoints from {STEADY_FROM:.0%} to {STEADY_UNTIL:.0%} of a run, which leaves out most "
        "of what is stored only once. These runs end within the first MiB, so the benchmark "
        "compresses their writes as profpython does later ones.",
        ["workload", "whole file", "steady part", "MB an hour", "compressed", "target", "met"],
    )
    for workload, runs in results.items():
        if isinstance(runs, Failure):
            table.add_failure(workload, runs)
            continue
        [growth] = runs
        factor = 3600 / growth.steady_cpu_s / MEGABYTE
        mb_per_hour = growth.compressed_bytes * factor
        table.add(
            workload,
            f"{growth.file_bytes:,} bytes",
            f"{growth.steady_bytes:,} bytes in {growth.steady_cpu_s:.1f} s",
            f"{growth.steady_bytes * factor:.2f}",
            f"{mb_per_hour:.2f}",
            f"{TARGET_MB_PER_HOUR}",
            verdict(mb_per_hour, TARGET_MB_PER_HOUR),
        )
    return Findings([table], results)
