"""Size and speed of the HTML report of 200 processes and a million samples."""

import json
from dataclasses import dataclass
from functools import partial

from harness import profile_generator, profiles
from harness.estimates import estimate
from harness.failures import Failure, attempt
from harness.process_tree import Command, run_command, scratch_folder
from harness.settings import BENCH_FOLDER, Settings
from harness.tables import MEGABYTE, NO_TARGET, Findings, Table, verdict

STOPWATCH = BENCH_FOLDER.parent / "browser/stopwatch.py"
PROCESSES = 200
SAMPLES = 1_000_000
REPEATS = 3
BROWSER_S = 120
TARGET_MB = 10
TARGET_OPEN_S = 2


@dataclass(frozen=True)
class PageCost:
    size_mb: float
    write_s: float
    visits: list[dict[str, float]]  # Seconds by step.


def measure_page(settings: Settings) -> PageCost:
    with scratch_folder() as folder:
        profile, page = folder / profiles.PROFILE_NAME, folder / "report.html"
        profile_generator.write_profile(profile, settings.scaled(SAMPLES), PROCESSES)
        write: Command = [settings.profpython_report, profile, "-o", page]
        visit: Command = [settings.python, STOPWATCH, page]
        runs = []
        for command in [write, *[visit] * REPEATS]:
            runs.append(run_command(settings, command, folder, BROWSER_S))
            if runs[-1].root.status != 0:
                raise runs[-1].error("the report could not be written or opened")
        visits = [json.loads(run.output) for run in runs[1:]]
        return PageCost(page.stat().st_size / MEGABYTE, runs[0].root.wall_s, visits)


def add_rows(table: Table, cost: PageCost) -> None:
    table.add("size", f"{cost.size_mb:.1f} MB", f"{TARGET_MB} MB", verdict(cost.size_mb, TARGET_MB))
    table.add("seconds to write", f"{cost.write_s:.2f}", *NO_TARGET)
    for step in cost.visits[0]:
        seconds = estimate(visit[step] for visit in cost.visits)
        target = (f"{TARGET_OPEN_S}", verdict(seconds, TARGET_OPEN_S))
        table.add(f"seconds: {step}", seconds.show(2), *(target if step == "open" else NO_TARGET))


def measure(settings: Settings) -> Findings:
    table = Table(
        f"The HTML report of a generated profile with {settings.scaled(SAMPLES):,} samples of "
        f"{profile_generator.STACKS:,} stacks in {PROCESSES} processes. Each step lasts until its "
        f"frame is drawn, in headless Chromium without a GPU: the median of {REPEATS} visits.",
        ["measure", "result", "target", "met"],
    )
    cost = attempt(partial(measure_page, settings))
    if isinstance(cost, Failure):
        table.add_failure("all", cost)
    else:
        add_rows(table, cost)
    return Findings([table], cost)
