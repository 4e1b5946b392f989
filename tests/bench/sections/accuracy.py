"""Each tool's error against programs that measure their own CPU time."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

from harness.comparison import Grid, note_failures, run_grid
from harness.estimates import estimate
from harness.failures import Failure
from harness.process_tree import scratch_folder
from harness.settings import KNOWN_PROGRAMS, Settings
from harness.streams import Series
from harness.tables import Findings, Table
from harness.tools import Stock, Tool, selected_tools


@dataclass(frozen=True)
class Comparison:
    known_s: dict[str, float]
    reported_s: dict[str, float]

    def error_percent(self, as_shares: bool) -> float:
        known_total_s = sum(self.known_s.values())
        reported_total_s = sum(self.reported_s.values())
        if not as_shares:
            return 100 * self.distance_s(1) / known_total_s
        if reported_total_s == 0:
            return 100
        # Time on the wrong function is also missing from the right one, and so counts twice.
        return 100 * self.distance_s(known_total_s / reported_total_s) / 2 / known_total_s

    def distance_s(self, factor: float) -> float:
        return sum(abs(factor * self.reported_s[name] - s) for name, s in self.known_s.items())


def compare(tool: Tool, script: Path, _repeat: int) -> Comparison:
    with scratch_folder() as folder:
        known_s = tool.run(script, tool.settings.scale, folder, cpu_mode=True).result()
        reported_s = tool.seconds_by_function(folder)
    return Comparison(known_s, {name: reported_s.get(name, 0.0) for name in known_s})


def series_for(tool: Tool, script: Path) -> Series[Comparison]:
    return Series(partial(compare, tool, script), tool.settings.peer_pairs)


def error_table(
    results: Grid[Comparison], tools: list[str], as_shares: bool, caption: str
) -> Table:
    table = Table(caption, ["program", *tools, "target"])
    for program, by_tool in results.items():
        cells = [
            runs.label
            if isinstance(runs, Failure)
            else estimate(run.error_percent(as_shares) for run in runs).show(1)
            for runs in by_tool.values()
        ]
        table.add(program, *cells, "none")
    return table


def measure(settings: Settings) -> Findings:
    tools = [tool for tool in selected_tools(settings) if not isinstance(tool, Stock)]
    results = run_grid(settings.select(KNOWN_PROGRAMS), tools, series_for)
    names = [tool.name for tool in tools]
    seconds_caption = (
        "Error in seconds, in percent: each function's distance from its `time.thread_time`, "
        f"summed, over the known total. The median of {settings.peer_pairs} runs, each on one "
        "core, so a tool that counts runnable threads also counts their wait for the core. "
        "pyinstrument measures wall time, and only in the main thread."
    )
    shares_caption = (
        "Error in shares, in percent: the part of the time that is on the wrong function, once the "
        "tool's total is scaled to the known one."
    )
    tables = [
        error_table(results, names, as_shares=False, caption=seconds_caption),
        error_table(results, names, as_shares=True, caption=shares_caption),
    ]
    note_failures(tables[0], results)
    return Findings(tables, results)
