"""Ray's rate of small tasks, against that of a stock python's cluster on the same core."""

import math
import os
import statistics
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from threading import Barrier

from harness import kernel, machine, profiles
from harness.estimates import estimate
from harness.failures import Failure
from harness.process_tree import Command, ProcessTree, scratch_folder
from harness.settings import PROGRAMS, Settings
from harness.streams import FORK, Series, in_turn, run_series
from harness.tables import Findings, Table, verdict

TARGET_PERCENT = 3.0
WINDOW_S = 15.0
WARM_UP_S = 5.0  # Ray's daemons are still starting when the first tasks end.
PAIRS_PER_PAIR = 4 / 7  # Each run starts a cluster.
START_UP_ALLOWANCE_S = 120
SUBJECT = "empty tasks"


class Sides:
    """Keeps the two sides of a pair in step. They inherit it by fork."""

    barrier: Barrier


def only_loopback() -> Command:
    """A prefix that leaves Ray no other network, if the machine allows that."""
    unshare = ["unshare", "--net", *([] if os.geteuid() == 0 else ["--map-root-user"])]
    script = 'PATH="$PATH:/usr/sbin:/sbin" ip link set lo up; exec "$@"'
    prefix = [*unshare, "sh", "-ec", script, "sh"]
    return [] if machine.output_of([*prefix, "true"]) is None else prefix


def tasks_per_cpu_second(settings: Settings, prefix: Command, is_profiled: bool) -> float:
    with scratch_folder() as folder:
        tally = folder / "tally"
        arguments: Command = [PROGRAMS / "ray_tasks.py", tally]
        profiled = profiles.profpython_command(settings, *arguments)
        command = [*prefix, *(profiled if is_profiled else [settings.python, *arguments])]
        with ProcessTree(settings, command, folder, START_UP_ALLOWANCE_S) as tree:
            tree.wait_for_result()
            Sides.barrier.wait()
            time.sleep(WARM_UP_S)
            start_cpu_s, start_count = kernel.descendants_cpu_s(), tally.stat().st_size
            time.sleep(WINDOW_S * settings.scale)
            end_cpu_s, end_count = kernel.descendants_cpu_s(), tally.stat().st_size
            Sides.barrier.wait()
            run = tree.finish().checked()
        if is_profiled:
            processes = profiles.read_json_report(settings, folder)["processes"]
            if not any(row["role"].startswith(("Ray task", "Ray worker")) for row in processes):
                raise run.error("no Ray worker was profiled")
    return (end_count - start_count) / (end_cpu_s - start_cpu_s)


def measure_pair(settings: Settings, prefix: Command, repeat: int) -> tuple[float, float]:
    """The rates under stock python and under profpython."""
    Sides.barrier = FORK.Barrier(2, timeout=START_UP_ALLOWANCE_S)
    with ProcessPoolExecutor(2, FORK) as pool:
        start = partial(pool.submit, tasks_per_cpu_second, settings, prefix)
        stock, profiled = in_turn(repeat, partial(start, False), partial(start, True))
        return stock.result(), profiled.result()


def measure(settings: Settings) -> Findings:
    version = machine.package_version(settings.python, "ray")
    table = Table(
        "Tasks on Ray with two workers, for each second of CPU time of the driver, the workers, "
        "Ray's daemons and the aggregator: the median of pairs, and its 95% interval. The two "
        "clusters of a pair run at the same time on the same core.",
        ["workload", "stock", "profpython", "slower by, %", "target", "met"],
    )
    if version is None:
        table.notes.append("Ray is not installed for this Python.")
        return Findings([table], None)
    table.notes.append(f"Ray {version}")
    count = math.ceil(settings.pairs * PAIRS_PER_PAIR)
    series = Series(partial(measure_pair, settings, only_loopback()), count)
    pairs = run_series({SUBJECT: series})[SUBJECT]
    if isinstance(pairs, Failure):
        table.add_failure(SUBJECT, pairs)
    else:
        loss = estimate(100 * (1 - profiled / stock) for stock, profiled in pairs)
        medians = [f"{statistics.median(side):.0f}" for side in zip(*pairs, strict=True)]
        table.add(
            SUBJECT, *medians, loss.show(1), f"{TARGET_PERCENT:g}", verdict(loss, TARGET_PERCENT)
        )
    return Findings([table], pairs)
