"""The cost of --prof-memory beside memray and Scalene, and that of a free in a large heap."""

import dataclasses
import statistics
from functools import partial
from pathlib import Path

from harness import profiles
from harness.comparison import Grid, note_failures, run_grid
from harness.estimates import estimate
from harness.failures import Failure
from harness.process_tree import Command, Run, run_command, scratch_folder
from harness.settings import BENCH_FOLDER, PROGRAMS, WORKLOADS, Settings
from harness.streams import Series, in_turn, run_series
from harness.tables import NOT_MEASURED, Findings, Table, verdict
from harness.tools import OUTPUT_STEM, Charges, Profpython, Scalene, Stock, Tool

from sections.overhead import Pair, series_for, warm_up

ORDINARY = ("calls", "allocations", "numpy", "joblib", "tests")
ONLY_ALLOCATING = "only-allocating"
ONLY_ALLOCATING_WORKLOAD = {ONLY_ALLOCATING: BENCH_FOLDER / "workloads/only_allocations.py"}
ORDINARY_TARGET = 1.05
ONLY_ALLOCATING_TARGET = 1.15
# Half the usual work, and few pairs for the slow peers, keep the section within five minutes.
SCALE = 0.5
MOST_PEER_PAIRS = 2
LIVE_COUNTS = (1_000_000, 10_000_000)
FREE_PAIRS = 5


class ProfpythonMemory(Profpython):
    def command(self, script: Path, argument: str, cpu_mode: bool) -> Command:
        return profiles.profpython_command(self.settings, "--prof-memory", script, argument)


class Memray(Tool):
    """With its defaults, under which it sees pymalloc's arenas and not the objects in them."""

    name = package = "memray"
    output_name = f"{OUTPUT_STEM}.bin"

    def command(self, script: Path, argument: str, cpu_mode: bool) -> Command:
        options = ["--quiet", "--follow-fork", "-o", self.output_name]
        return [self.python, "-m", "memray", "run", *options, script, argument]

    def charges(self, folder: Path) -> Charges:
        return iter(())


class ScaleneMemory(Scalene):
    def command(self, script: Path, argument: str, cpu_mode: bool) -> Command:
        options = ["--memory", "-o", self.output_name]
        return [self.python, "-m", "scalene", "run", *options, script, "---", argument]


def ratio_table(results: Grid[Pair], tools: list[str]) -> Table:
    table = Table(
        "Wall time over stock python's while allocations are profiled: the median of pairs and "
        "its 95% interval. Stock against stock shows the noise.",
        ["workload", *tools, "target", "met"],
    )
    for workload, by_tool in results.items():
        target = ONLY_ALLOCATING_TARGET if workload == ONLY_ALLOCATING else ORDINARY_TARGET
        cells, met = [], NOT_MEASURED
        for tool, pairs in by_tool.items():
            if isinstance(pairs, Failure):
                cells.append(pairs.label)
                continue
            ratio = estimate(pair.ratio("wall") for pair in pairs)
            cells.append(ratio.show(2))
            met = verdict(ratio, target) if tool == Profpython.name else met
        table.add(workload, *cells, f"{target}", met)
    note_failures(table, results)
    return table


def time_frees(settings: Settings, live_count: int, repeat: int) -> tuple[float, float]:
    """Nanoseconds for each, under stock python and under profpython."""

    def run(tool: Tool) -> Run:
        command = tool.command(PROGRAMS / "frees.py", str(live_count), False)
        with scratch_folder() as folder:
            return run_command(settings, command, folder).checked()

    stock, profiled = in_turn(
        repeat, partial(run, Stock(settings)), partial(run, ProfpythonMemory(settings))
    )
    return stock.result(), profiled.result()


def free_table(results: dict[int, list[tuple[float, float]] | Failure]) -> Table:
    table = Table(
        "Nanoseconds of CPU time to free a small object. Stock python itself slows down as the "
        "heap outgrows the caches; what profpython adds to that should not grow.",
        ["live objects", "stock", "--prof-memory", "added"],
    )
    for count, pairs in results.items():
        if isinstance(pairs, Failure):
            table.add_failure(f"{count:,}", pairs)
            continue
        medians = [f"{statistics.median(side):.1f}" for side in zip(*pairs, strict=True)]
        table.add(f"{count:,}", *medians, estimate(ours - stock for stock, ours in pairs).show(1))
    return table


def measure(settings: Settings) -> Findings:
    brief = dataclasses.replace(
        settings,
        workloads=[name for name in ORDINARY if name in settings.workloads],
        scale=settings.scale * SCALE,
        peer_pairs=min(settings.peer_pairs, MOST_PEER_PAIRS),
    )
    tools = [kind(brief) for kind in (Stock, ProfpythonMemory, Memray, ScaleneMemory)]
    scripts = brief.select(WORKLOADS) | ONLY_ALLOCATING_WORKLOAD
    warm_up(brief, tools)
    ratios = run_grid(scripts, tools, series_for)
    frees = run_series(
        {
            count: Series(partial(time_frees, settings, count), min(settings.pairs, FREE_PAIRS))
            for count in map(settings.scaled, LIVE_COUNTS)
        }
    )
    tables = [ratio_table(ratios, [tool.name for tool in tools]), free_table(frees)]
    return Findings(tables, {"ratios": ratios, "frees": frees})
