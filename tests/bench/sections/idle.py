"""The share of a core that an idle worker uses."""

import statistics
import time
from dataclasses import dataclass
from functools import partial

from harness import kernel
from harness.crowd import METHODS, crowd_command, percent_of_a_core
from harness.failures import Failure
from harness.process_tree import ProcessTree, scratch_folder
from harness.settings import Settings
from harness.streams import Series, run_series
from harness.tables import Findings, Table, verdict

TARGET_PERCENT = 0.05
WORKERS = 8
BURST_S = 0.05
SETTLE_S = 2
WINDOW_S = 8


@dataclass(frozen=True)
class Idleness:
    worker_percents: list[float]
    aggregator_percent: float


def watch(settings: Settings, method: str, _repeat: int) -> Idleness:
    command = crowd_command(settings, method, WORKERS, BURST_S * settings.scale)
    settle_s, window_s = SETTLE_S * settings.scale, WINDOW_S * settings.scale
    with (
        scratch_folder() as folder,
        ProcessTree(settings, command, folder, extra_s=settle_s + window_s) as tree,
    ):
        pids = tree.wait_for_result()
        time.sleep(settle_s)
        *workers, aggregator = percent_of_a_core([*pids, kernel.find_aggregator()], window_s)
        tree.finish().checked()
    return Idleness(workers, aggregator)


def measure(settings: Settings) -> Findings:
    results = run_series(
        {name: Series(partial(watch, settings, method), 1) for method, name in METHODS.items()}
    )
    table = Table(
        f"Share of a core, by the kernel's accounting, over {WINDOW_S * settings.scale:g} s that "
        f"start {SETTLE_S * settings.scale:g} s after {WORKERS} workers have blocked on a pipe.",
        ["worker", "mean of the workers", "the aggregator, for all", "target", "met"],
    )
    for name, runs in results.items():
        if isinstance(runs, Failure):
            table.add_failure(name, runs)
            continue
        percent = statistics.mean(runs[0].worker_percents)
        table.add(
            name,
            f"{percent:.3f}%",
            f"{runs[0].aggregator_percent:.3f}%",
            f"{TARGET_PERCENT}% a worker",
            verdict(percent, TARGET_PERCENT),
        )
    return Findings([table], results)
