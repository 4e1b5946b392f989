"""CPU time over stock python's while both share one core, which cancels the machine's noise."""

import dataclasses
import math
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from harness.comparison import note_failures, run_grid
from harness.settings import WORKLOADS, Settings
from harness.streams import FORK, Series, in_turn
from harness.tables import Findings
from harness.tools import Profpython, Stock, Tool

from sections.allocations import ONLY_ALLOCATING_WORKLOAD, ProfpythonMemory
from sections.native import NativeProfpython
from sections.overhead import Pair, ratio_table, run_once, warm_up

FEWER_PAIRS = 3  # These vary far less than pairs that take turns.


class Native(NativeProfpython):
    name = "prof-native"


class Memory(ProfpythonMemory):
    name = "prof-memory"


MODES = (Native, Memory)


def measure_pair(tool: Tool, script: Path, repeat: int) -> Pair:
    """Each side gets a process of its own to wait for it, and inherits this stream's core."""
    scale = tool.settings.scale
    with ProcessPoolExecutor(2, FORK) as pool:
        futures = in_turn(
            repeat,
            partial(pool.submit, run_once, Stock(tool.settings), script, scale),
            partial(pool.submit, run_once, tool, script, scale),
        )
        stock, profiled = (future.result() for future in futures)
    return Pair(stock.root.wall_s, profiled.root.wall_s, stock.cpu_s, profiled.cpu_s)


def measure(settings: Settings) -> Findings:
    pairs = math.ceil(settings.pairs / FEWER_PAIRS)
    settings = dataclasses.replace(settings, timeout_s=2 * settings.timeout_s)
    tools = [kind(settings) for kind in (Stock, Profpython, *MODES)]
    tools = [tool for tool in tools if tool.name in settings.tools]
    warm_up(settings, tools)
    results = run_grid(
        settings.select({**WORKLOADS, **ONLY_ALLOCATING_WORKLOAD}),
        tools,
        lambda tool, script: Series(partial(measure_pair, tool, script), pairs),
    )
    caption = (
        "CPU time of the whole process tree, over that of a stock python that runs at the same "
        f"time on the same core: the median of {pairs} pairs and its 95% interval. What profpython "
        "does by the wall clock counts twice here, so its peers, which do all so, are left out."
    )
    table = ratio_table(results, [tool.name for tool in tools], "cpu", caption)
    note_failures(table, results)
    return Findings([table], results)
