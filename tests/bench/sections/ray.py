"""Ray's rate of small tasks, against that of a stock python's cluster.

The two clusters take short turns at the whole machine, so that both suffer the same noise. Each is
charged its own CPU time only, since the other's daemons go on in the meantime.
"""

import math
import statistics
import time
from concurrent.futures import ProcessPoolExecutor
from threading import Barrier

from harness import kernel, machine, profiles
from harness.estimates import estimate
from harness.failures import Failure, attempt
from harness.process_tree import Command, ProcessTree, scratch_folder
from harness.settings import PROGRAMS, Settings
from harness.streams import FORK
from harness.tables import Findings, Table, verdict

TARGET_PERCENT = 2.0
TURNS = 40
WARM_UP_S = 5.0  # Ray's daemons are still starting when the first tasks end.
PAIRS_PER_PAIR = 1 / 2  # Each run starts a cluster.
START_UP_ALLOWANCE_S = 120
SUBJECT = "empty tasks"


class Sides:
    """Keeps the two sides of a pair in step. They inherit it by fork."""

    barrier: Barrier


def take_turns(tree: ProcessTree, count: int, is_first: bool) -> float:
    """Returns the tasks for each second of CPU time."""
    task_count, cpu_s = 0, 0.0
    for turn in range(2 * count):
        Sides.barrier.wait()
        if (turn % 2 == 0) == is_first:
            start_cpu_s = kernel.descendants_cpu_s()
            task_count += tree.ask()
            cpu_s += kernel.descendants_cpu_s() - start_cpu_s
    Sides.barrier.wait()
    return task_count / cpu_s


def tasks_per_cpu_second(settings: Settings, prefix: Command, is_profiled: bool) -> float:
    with scratch_folder() as folder:
        arguments: Command = [PROGRAMS / "ray_tasks.py"]
        profiled = profiles.profpython_command(settings, *arguments)
        command = [*prefix, *(profiled if is_profiled else [settings.python, *arguments])]
        with ProcessTree(settings, command, folder, START_UP_ALLOWANCE_S) as tree:
            tree.ask()
            Sides.barrier.wait()
            time.sleep(WARM_UP_S)
            take_turns(tree, 2, is_profiled)
            rate = take_turns(tree, math.ceil(TURNS * settings.scale), is_profiled)
            run = tree.finish().checked()
        if is_profiled:
            processes = profiles.read_json_report(settings, folder)["processes"]
            if not any(row["role"].startswith(("Ray task", "Ray worker")) for row in processes):
                raise run.error("no Ray worker was profiled")
    return rate


def measure_pair(settings: Settings, prefix: Command) -> tuple[float, float]:
    """The rates under stock python and under profpython."""
    Sides.barrier = FORK.Barrier(2, timeout=START_UP_ALLOWANCE_S)
    with ProcessPoolExecutor(2, FORK) as pool:
        stock = pool.submit(tasks_per_cpu_second, settings, prefix, False)
        profiled = pool.submit(tasks_per_cpu_second, settings, prefix, True)
        return stock.result(), profiled.result()


def measure(settings: Settings) -> Findings:
    version = machine.package_version(settings.python, "ray")
    table = Table(
        "Tasks on Ray with two workers, for each second of CPU time of the driver, the workers, "
        "Ray's daemons and the aggregator: the median of pairs, and its 95% interval.",
        ["workload", "stock", "profpython", "slower by, %", "target", "met"],
    )
    if version is None:
        table.notes.append("Ray is not installed for this Python.")
        return Findings([table], None)
    table.notes.append(f"Ray {version}")
    count = math.ceil(settings.pairs * PAIRS_PER_PAIR)
    prefix = machine.only_loopback()
    pairs = attempt(lambda: [measure_pair(settings, prefix) for _ in range(count)])
    if isinstance(pairs, Failure):
        table.add_failure(SUBJECT, pairs)
    else:
        loss = estimate(100 * (1 - profiled / stock) for stock, profiled in pairs)
        medians = [f"{statistics.median(side):.0f}" for side in zip(*pairs, strict=True)]
        table.add(
            SUBJECT, *medians, loss.show(1), f"{TARGET_PERCENT:g}", verdict(loss, TARGET_PERCENT)
        )
    return Findings([table], pairs)
