"""Time added to the start and exit of a root, a child and a fork."""

import statistics
from collections.abc import Callable
from functools import partial

from harness import profiles
from harness.estimates import estimate
from harness.failures import Failure
from harness.process_tree import Command, Run, run_command, scratch_folder
from harness.settings import PROGRAMS, Settings
from harness.streams import Series, in_turn, run_series
from harness.tables import Findings, Table, verdict

TARGETS_MS = {"root": 10.0, "child": 2.0, "fork": 0.5}
ROOT_PAIRS_PER_PAIR = 5  # A root's pair is one process each, and the others' are many.
CHILDREN = 15
FORKS = 100


def root_s(run: Run) -> float:
    return run.root.wall_s


def median_child_s(run: Run) -> float:
    return float(statistics.median(run.result()))


def measure_pair(
    settings: Settings, arguments: Command, seconds_of: Callable[[Run], float], repeat: int
) -> tuple[float, float]:
    """Milliseconds under stock python and under profpython."""

    def milliseconds(is_profiled: bool) -> float:
        profiled = profiles.profpython_command(settings, *arguments)
        with scratch_folder() as folder:
            command = profiled if is_profiled else [settings.python, *arguments]
            run = run_command(settings, command, folder).checked()
            if is_profiled:
                profiles.profile_in(folder)
        return 1000 * seconds_of(run)

    return in_turn(repeat, partial(milliseconds, False), partial(milliseconds, True))


def measure(settings: Settings) -> Findings:
    def children(method: str, count: int) -> Series[tuple[float, float]]:
        arguments: Command = [PROGRAMS / "children.py", method, str(settings.scaled(count))]
        return Series(partial(measure_pair, settings, arguments, median_child_s), settings.pairs)

    root_pair = partial(measure_pair, settings, [PROGRAMS / "empty.py"], root_s)
    results = run_series(
        {
            "root": Series(root_pair, settings.pairs * ROOT_PAIRS_PER_PAIR),
            "child": children("spawn", CHILDREN),
            "fork": children("fork", FORKS),
        }
    )
    table = Table(
        "Milliseconds from the start of a process that does nothing until it is reaped: the median "
        "of pairs, and its 95% interval. The aggregator shares the process's core. The root writes "
        "a profile and prints its summary.",
        ["process", "stock", "profpython", "added", "target", "met"],
    )
    for process, pairs in results.items():
        if isinstance(pairs, Failure):
            table.add_failure(process, pairs)
            continue
        added_ms = estimate(profiled - stock for stock, profiled in pairs)
        medians = [f"{statistics.median(side):.2f}" for side in zip(*pairs, strict=True)]
        target_ms = TARGETS_MS[process]
        table.add(
            process, *medians, added_ms.show(2), f"{target_ms:g}", verdict(added_ms, target_ms)
        )
    return Findings([table], results)
