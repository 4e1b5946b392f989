"""Memory added to each process."""

import statistics
from functools import partial

from harness import kernel
from harness.crowd import METHODS, crowd_command
from harness.failures import Failure, attempt
from harness.process_tree import ProcessTree, scratch_folder
from harness.settings import Settings
from harness.tables import MEGABYTE, NO_TARGET, Findings, Table, verdict

TARGET_MB = 3
WORKERS = 4
BURST_S = 0.2
AGGREGATOR = "aggregator"

# By the kind of process.
Footprints = dict[str, list[kernel.Memory]]


def weigh(settings: Settings, is_profiled: bool) -> Footprints:
    footprints: Footprints = {}
    for method, name in METHODS.items():
        burst_s = BURST_S * settings.scale
        command = crowd_command(settings, method, WORKERS, burst_s, is_profiled=is_profiled)
        with scratch_folder() as folder, ProcessTree(settings, command, folder) as tree:
            workers = [kernel.memory_of(pid) for pid in tree.wait_for_result()]
            # Forking divides the root's PSS, so it is weighed among spawned workers.
            if method == "spawn":
                footprints["root"] = [kernel.memory_of(tree.pid)]
            elif is_profiled:
                footprints[AGGREGATOR] = [kernel.memory_of(kernel.find_aggregator())]
            footprints[f"{name} worker"] = workers
            tree.finish().checked()
    return footprints


def weigh_both(settings: Settings) -> dict[str, Footprints]:
    return {"stock": weigh(settings, False), "profpython": weigh(settings, True)}


def megabytes(processes: list[kernel.Memory]) -> tuple[float, float]:
    """The median RSS and PSS."""
    return (
        statistics.median(memory.rss_bytes for memory in processes) / MEGABYTE,
        statistics.median(memory.pss_bytes for memory in processes) / MEGABYTE,
    )


def measure(settings: Settings) -> Findings:
    table = Table(
        f"Megabytes in a run of {WORKERS} workers, after each process has worked for "
        f"{BURST_S * settings.scale:g} s. PSS divides each shared page among its users.",
        ["process", "stock RSS", "added RSS", "added PSS", "target", "met"],
    )
    results = attempt(partial(weigh_both, settings))
    if isinstance(results, Failure):
        table.add_failure("all", results)
        return Findings([table], results)
    for process, stock in results["stock"].items():
        stock_rss, stock_pss = megabytes(stock)
        rss, pss = megabytes(results["profpython"][process])
        added = (rss - stock_rss, pss - stock_pss)
        cells = [f"{size:.2f}" for size in (stock_rss, *added)]
        table.add(process, *cells, f"{TARGET_MB}", verdict(max(added), TARGET_MB))
    cells = [f"{size:.2f}" for size in megabytes(results["profpython"][AGGREGATOR])]
    table.add(f"{AGGREGATOR}, one a run", "", *cells, *NO_TARGET)
    return Findings([table], results)
