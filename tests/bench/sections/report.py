"""Time and memory of a text report over 1 and 10 million samples."""

import math
from functools import partial
from pathlib import Path

from harness import profile_generator, profiles
from harness.estimates import estimate
from harness.failures import Failure, MeasurementError, attempt
from harness.process_tree import Command, Exit, run_command, scratch_folder
from harness.settings import Settings
from harness.tables import MEGABYTE, NO_TARGET, Findings, Table, verdict

SMALL_SAMPLES = 1_000_000
FACTOR = 10
REPEATS = 3
TARGET_S = 2
# Linear time and constant memory, with room for noise.
TIME_GROWTH_LIMIT = 1.1 * FACTOR
MEMORY_GROWTH_LIMIT = 1.1


def run_text_report(settings: Settings, folder: Path) -> Exit:
    # A process's peak RSS starts at that of its parent, so a small shell starts the report and
    # leaves it to be reaped as an orphan.
    report: Command = [settings.profpython_report, profiles.profile_in(folder)]
    run = run_command(settings, ["sh", "-c", '"$@" &', "sh", *report], folder)
    if len(run.orphans) != 1 or run.orphans[0].status != 0:
        raise run.error("the report failed")
    return run.orphans[0]


def time_reports(settings: Settings, samples: int) -> list[Exit]:
    with scratch_folder() as folder:
        cpu_s = profile_generator.write_profile(folder / profiles.PROFILE_NAME, samples)
        report = profiles.read_json_report(settings, folder)
        if not report["complete"] or not math.isclose(report["cpu_s"], cpu_s, rel_tol=1e-3):
            raise MeasurementError(
                f"the report shows {report['cpu_s']} s of {cpu_s} s, complete: {report['complete']}"
            )
        return [run_text_report(settings, folder) for _ in range(REPEATS)]


def time_both(settings: Settings) -> dict[int, list[Exit]]:
    small = settings.scaled(SMALL_SAMPLES)
    return {samples: time_reports(settings, samples) for samples in (small, FACTOR * small)}


def add_rows(table: Table, results: dict[int, list[Exit]]) -> None:
    small, large = results
    seconds = {n: estimate(run.wall_s for run in runs) for n, runs in results.items()}
    peak_mb = {n: max(run.peak_rss_bytes for run in runs) / MEGABYTE for n, runs in results.items()}
    table.add(f"seconds, {small:,} samples", seconds[small].show(3), *NO_TARGET)
    is_fast = verdict(seconds[large], TARGET_S)
    table.add(f"seconds, {large:,} samples", seconds[large].show(3), f"{TARGET_S}", is_fast)
    for samples in results:
        table.add(f"peak RSS, {samples:,} samples", f"{peak_mb[samples]:.1f} MB", *NO_TARGET)
    growths = [
        ("time", seconds[large].middle / seconds[small].middle, "linear", TIME_GROWTH_LIMIT),
        ("memory", peak_mb[large] / peak_mb[small], "constant", MEMORY_GROWTH_LIMIT),
    ]
    for name, growth, shape, limit in growths:
        target = f"{shape}: {limit:g} at most"
        table.add(f"growth of {name}", f"{growth:.2f} times", target, verdict(growth, limit))


def measure(settings: Settings) -> Findings:
    table = Table(
        f"The text report of generated profiles with the same {profile_generator.STACKS:,} stacks "
        f"in {profile_generator.PROCESSES} processes: the median of {REPEATS} runs, with the file "
        "in the page cache.",
        ["measure", "result", "target", "met"],
    )
    results = attempt(partial(time_both, settings))
    if isinstance(results, Failure):
        table.add_failure("all", results)
    else:
        add_rows(table, results)
    return Findings([table], results)
