"""CPU time added to the start and exit of a root, a spawned child and a fork."""

import math
from functools import partial

from harness import profiles
from harness.estimates import mean_of_groups
from harness.failures import Failure, attempt
from harness.pairs import run_pair
from harness.process_tree import Command, run_command, scratch_folder
from harness.settings import PROGRAMS, Settings
from harness.tables import Findings, Table, verdict

TARGETS_MS = {"root": 10.0, "spawn": 1.0, "fork": 0.3}
COUNTS = {"spawn": 50, "fork": 5000}
PAIRS_PER_PAIR = {"root": 8, "spawn": 1, "fork": 1 / 3}


def cpu_ms(settings: Settings, arguments: Command, is_profiled: bool) -> float:
    profiled = profiles.profpython_command(settings, *arguments)
    with scratch_folder() as folder:
        command = profiled if is_profiled else [settings.python, *arguments]
        run = run_command(settings, command, folder, settings.timeout_s).checked()
        if is_profiled:
            profiles.profile_in(folder)
    return 1000 * run.cpu_s


def measure_pairs(settings: Settings, process: str, count: int) -> list[tuple[float, float]]:
    """Milliseconds of the whole tree, under stock python and under profpython."""
    arguments: Command = [PROGRAMS / "children.py", process, str(count)]
    side = partial(cpu_ms, settings, [PROGRAMS / "empty.py"] if process == "root" else arguments)
    pairs = math.ceil(settings.pairs * PAIRS_PER_PAIR[process])
    return [run_pair(partial(side, False), partial(side, True)) for _ in range(pairs)]


def measure(settings: Settings) -> Findings:
    table = Table(
        "Milliseconds of CPU time for each process that does nothing, the aggregator's included, "
        "with 95% intervals. The root writes a profile and prints its summary. What that adds is "
        "taken off the other rows, except in the ratio.",
        ["process", "in a run", "stock", "added", "ratio", "target", "met"],
    )
    results = {}
    root_ms = 0.0
    for process, target_ms in TARGETS_MS.items():
        count = settings.scaled(COUNTS[process]) if process in COUNTS else 1
        pairs = results[process] = attempt(partial(measure_pairs, settings, process, count))
        if isinstance(pairs, Failure):
            table.add_failure(process, pairs)
            continue
        added_ms = mean_of_groups([[(ours - stock - root_ms) / count for stock, ours in pairs]])
        table.add(
            process,
            f"{count:,}",
            f"{mean_of_groups([[stock / count for stock, _ in pairs]]).middle:.2f}",
            added_ms.show(2),
            mean_of_groups([[ours / stock for stock, ours in pairs]]).show(2),
            f"{target_ms:g}",
            verdict(added_ms, target_ms),
        )
        if process == "root":
            root_ms = added_ms.middle
    return Findings([table], results)
