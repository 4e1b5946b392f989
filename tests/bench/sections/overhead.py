"""Wall time over stock python, for profpython and its peers."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

from harness.comparison import Grid, note_failures, run_grid
from harness.estimates import Estimate, estimate
from harness.failures import Failure
from harness.process_tree import Run, scratch_folder
from harness.settings import WORKLOADS, Settings
from harness.streams import Series, in_turn, run_series
from harness.tables import NOT_MEASURED, Findings, Table, verdict, yes_or_no
from harness.tools import PEERS, Profpython, Stock, Tool, selected_tools

TARGET_RATIO = 1.01
WARM_UP_SCALE = 0.01


@dataclass(frozen=True)
class Pair:
    stock_wall_s: float
    tool_wall_s: float
    stock_cpu_s: float
    tool_cpu_s: float

    def ratio(self, clock: str) -> float:
        if clock == "wall":
            return self.tool_wall_s / self.stock_wall_s
        return self.tool_cpu_s / self.stock_cpu_s


def run_once(tool: Tool, script: Path, scale: float) -> Run:
    with scratch_folder() as folder:
        return tool.run(script, scale, folder)


def measure_pair(tool: Tool, script: Path, repeat: int) -> Pair:
    settings = tool.settings
    stock, profiled = in_turn(
        repeat,
        partial(run_once, Stock(settings, tool.python), script, settings.scale),
        partial(run_once, tool, script, settings.scale),
    )
    return Pair(stock.root.wall_s, profiled.root.wall_s, stock.cpu_s, profiled.cpu_s)


def pairs_for(tool: Tool) -> int:
    if isinstance(tool, Stock):
        return max(1, tool.settings.pairs // 2)
    return tool.settings.pairs if isinstance(tool, Profpython) else tool.settings.peer_pairs


def warm_up(settings: Settings, tools: list[Tool]) -> None:
    """Fills the page cache and the bytecode caches, which the first pair would pay for."""

    def run_briefly(python: Path, script: Path, _repeat: int) -> Run:
        return run_once(Stock(settings, python), script, WARM_UP_SCALE)

    pythons = {tool.python for tool in tools}
    scripts = settings.select(WORKLOADS).values()
    run_series({(p, s): Series(partial(run_briefly, p, s), 1) for p in pythons for s in scripts})


def series_for(tool: Tool, script: Path) -> Series[Pair]:
    return Series(partial(measure_pair, tool, script), pairs_for(tool))


def pool_workloads(results: Grid[Pair], tool: str) -> list[Pair] | Failure:
    """A tool that failed somewhere gets no overall figure, which would leave out its worst."""
    pooled = []
    for by_tool in results.values():
        pairs = by_tool[tool]
        if isinstance(pairs, Failure):
            return Failure("none", pairs.detail)
        pooled += pairs
    return pooled


def target_cells(ratios: dict[str, Estimate], target: float) -> list[str]:
    own = ratios.get(Profpython.name)
    if own is None:
        return [f"{target}", NOT_MEASURED, NOT_MEASURED]
    peers = [ratios[peer.name].median for peer in PEERS if peer.name in ratios]
    is_lowest = f"{yes_or_no(own.median < min(peers))}, of {len(peers)}" if peers else NOT_MEASURED
    return [f"{target}", verdict(own, target), is_lowest]


def ratio_table(
    results: Grid[Pair], tools: list[str], clock: str, caption: str, target: float = TARGET_RATIO
) -> Table:
    has_target = clock == "wall"
    target_columns = ["target", "met", "below every peer"] if has_target else []
    table = Table(caption, ["workload", *tools, *target_columns])
    rows = dict(results)
    if len(results) > 1:
        rows["all"] = {tool: pool_workloads(results, tool) for tool in tools}
    for workload, by_tool in rows.items():
        cells = []
        ratios = {}
        for tool, pairs in by_tool.items():
            if isinstance(pairs, Failure):
                cells.append(pairs.label)
                continue
            ratios[tool] = estimate(pair.ratio(clock) for pair in pairs)
            cells.append(ratios[tool].show(3 if ratios[tool].median < 1.1 else 2))
        table.add(workload, *cells, *(target_cells(ratios, target) if has_target else []))
    return table


def measure(settings: Settings) -> Findings:
    tools = selected_tools(settings)
    warm_up(settings, tools)
    results = run_grid(settings.select(WORKLOADS), tools, series_for)
    names = [tool.name for tool in tools]
    counts = ", ".join(f"{tool.name} {pairs_for(tool)}" for tool in tools)
    wall_caption = (
        "Wall time until the command exits, over stock python's, at 100 Hz: the median of pairs "
        f"and its 95% interval. Stock against stock shows the noise. Pairs: {counts}. "
        "The last column counts the peers that have a figure in that row."
    )
    cpu_caption = "CPU time of the whole process tree, over stock python's, in the same pairs."
    tables = [
        ratio_table(results, names, "wall", wall_caption),
        ratio_table(results, names, "cpu", cpu_caption),
    ]
    note_failures(tables[0], results)
    return Findings(tables, results)
