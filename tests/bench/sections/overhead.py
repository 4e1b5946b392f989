"""CPU time over stock python's, for profpython, its modes and its peers."""

import math
import random
import statistics
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from harness import profiles
from harness.comparison import Grid, note_failures
from harness.estimates import Estimate, mean_of_groups
from harness.failures import Failure, attempt
from harness.modes import MODES, PEER_MODES, Memory, Native, Paused
from harness.pairs import run_pair
from harness.process_tree import Run, scratch_folder
from harness.settings import EXTREMES, WORKLOADS, Settings
from harness.streams import Series, run_series, show_progress
from harness.tables import Findings, Table, verdict
from harness.tools import TOOLS, Profpython, Stock, Tool

TARGETS = {Profpython.name: 1.01, Paused.name: 1.002, Native.name: 1.02, Memory.name: 1.04}
WORST_TARGET = 1.02
WARM_UP_SCALE = 0.01
EXTREME_PAIRS = 3
# Their speed depends most on the addresses that a process gets, so they get twice the pairs.
NOISY_WORKLOADS = ("threads", "deep")


@dataclass(frozen=True)
class Pair:
    stock_wall_s: float
    tool_wall_s: float
    stock_cpu_s: float
    tool_cpu_s: float
    own_cpu_s: float  # The part of that which `profiler_cpu_s` reports.


def run_side(tool: Tool, script: Path) -> tuple[Run, float]:
    with scratch_folder() as folder:
        run = tool.run(script, tool.settings.scale, folder)
        if not isinstance(tool, Profpython):
            return run, 0.0
        return run, profiles.read_json_report(tool.settings, folder)["profiler_cpu_s"]


def measure_pair(tool: Tool, script: Path) -> Pair:
    (stock, _), (profiled, own_cpu_s) = run_pair(
        partial(run_side, Stock(tool.settings, tool.python), script),
        partial(run_side, tool, script),
    )
    return Pair(stock.root.wall_s, profiled.root.wall_s, stock.cpu_s, profiled.cpu_s, own_cpu_s)


def pairs_for(tool: Tool, workload: str) -> int:
    settings = tool.settings
    factor = 2 if workload in NOISY_WORKLOADS else 1
    if tool.name in (Stock.name, Profpython.name):
        count = factor * settings.pairs
    elif type(tool) in MODES:
        count = math.ceil(factor * settings.pairs / 2)
    else:
        count = settings.peer_pairs
    return min(count, EXTREME_PAIRS) if workload in EXTREMES else count


def warm_up(settings: Settings, tools: list[Tool], scripts: dict[str, Path]) -> None:
    """Fills the page cache and the bytecode caches, which the first pair would pay for."""

    def run_briefly(python: Path, script: Path, _repeat: int) -> Run:
        with scratch_folder() as folder:
            return Stock(settings, python).run(script, WARM_UP_SCALE, folder)

    jobs = {(tool.python, script) for tool in tools for script in scripts.values()}
    run_series({job: Series(partial(run_briefly, *job), 1) for job in jobs})


def measure_all(tools: list[Tool], scripts: dict[str, Path]) -> Grid[Pair]:
    """The pairs are shuffled, so that a slow minute falls on all alike. A failure ends its cell."""
    results: Grid[Pair] = {workload: {} for workload in scripts}
    jobs = []
    for tool in tools:
        version = attempt(tool.version)
        for workload in scripts:
            results[workload][tool.name] = version if isinstance(version, Failure) else []
            jobs += [(tool, workload)] * pairs_for(tool, workload)
    random.shuffle(jobs)
    for done, (tool, workload) in enumerate(jobs, start=1):
        pairs = results[workload][tool.name]
        if not isinstance(pairs, Failure):
            pair = attempt(partial(measure_pair, tool, scripts[workload]))
            results[workload][tool.name] = pair if isinstance(pair, Failure) else [*pairs, pair]
        show_progress(done, len(jobs))
    return results


def ratio(cells: list[list[Pair] | Failure]) -> Estimate | Failure:
    """A tool that failed somewhere gets no overall figure, which would leave out its worst."""
    groups = []
    for pairs in cells:
        if isinstance(pairs, Failure):
            return pairs
        groups.append([pair.tool_cpu_s / pair.stock_cpu_s for pair in pairs])
    return mean_of_groups(groups)


def show(figure: Estimate | Failure) -> str:
    if isinstance(figure, Failure):
        return figure.label
    return figure.show(3 if figure.middle < 1.2 else 2)


def judge(figure: Estimate | Failure, target: float | None) -> str:
    if target is None or isinstance(figure, Failure):
        return ""
    return f"{target}: {verdict(figure, target)}"


def add_rows(table: Table, results: Grid[Pair], tools: list[str]) -> None:
    def row(workloads: list[str]) -> list[Estimate | Failure]:
        return [ratio([results[workload][tool] for workload in workloads]) for tool in tools]

    ordinary = [workload for workload in results if workload in WORKLOADS]
    for workload in ordinary:
        figures = dict(zip(tools, row([workload]), strict=True))
        met = judge(figures[Profpython.name], WORST_TARGET) if Profpython.name in tools else ""
        table.add(workload, *map(show, figures.values()), met)
    if ordinary:
        table.add("**all**", *map(show, row(ordinary)))
        table.add("target", *map(judge, row(ordinary), map(TARGETS.get, tools)))
    for workload in results:
        if workload in EXTREMES:
            table.add(workload, *map(show, row([workload])))


def own_account_table(results: Grid[Pair], tools: list[str]) -> Table:
    table = Table(
        "`profiler_cpu_s` in the same runs, in percent of the rest of the tree's CPU time. It has "
        "little noise, but is only a lower bound: it leaves out the hooks, loading, and what the "
        "program loses in the caches.",
        ["workload", *tools],
    )

    def share(pairs: list[Pair] | Failure) -> str:
        if isinstance(pairs, Failure):
            return pairs.label
        percents = [100 * pair.own_cpu_s / (pair.tool_cpu_s - pair.own_cpu_s) for pair in pairs]
        return mean_of_groups([percents]).show(2)

    for workload, by_tool in results.items():
        table.add(workload, *(share(by_tool[tool]) for tool in tools))
    return table


def note_crowding(table: Table, results: Grid[Pair]) -> None:
    stretches = [
        pair.stock_wall_s / pair.stock_cpu_s
        for workload, by_tool in results.items()
        for pairs in by_tool.values()
        if workload in WORKLOADS and not isinstance(pairs, Failure)
        for pair in pairs
    ]
    if stretches:
        table.notes.append(
            f"Stock python's wall time was {statistics.median(stretches):.2f} times its CPU time. "
            "What a tool does by the wall clock is overstated by that factor."
        )


def measure(settings: Settings) -> Findings:
    kinds = [*TOOLS[:2], *MODES, *TOOLS[2:], *PEER_MODES]
    tools = [kind(settings) for kind in kinds if kind.name in settings.tools]
    scripts = settings.select(WORKLOADS | EXTREMES)
    warm_up(settings, tools, scripts)
    results = measure_all(tools, scripts)
    names = [tool.name for tool in tools]
    counts = ", ".join(f"{tool.name} {pairs_for(tool, '')}" for tool in tools)
    table = Table(
        "CPU time of the whole process tree, over that of a stock python that runs at the same "
        "time, with its 95% interval. Stock against stock shows the noise. Pairs for each "
        f"workload: {counts}. Except for peers, {' and '.join(NOISY_WORKLOADS)} get twice as many. "
        f"The extremes below the targets get at most {EXTREME_PAIRS}.",
        ["workload", *names, "profpython's target"],
    )
    add_rows(table, results, names)
    note_crowding(table, results)
    note_failures(table, results)
    table.has_failed |= any(
        isinstance(by_tool.get(mode.name), Failure)
        for by_tool in results.values()
        for mode in MODES
    )
    own = [tool.name for tool in tools if isinstance(tool, Profpython)]
    return Findings([table, own_account_table(results, own)] if own else [table], results)
