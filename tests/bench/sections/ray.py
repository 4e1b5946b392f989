"""Ray's rate of small tasks, against stock python."""

import math
import os
import statistics
from functools import partial

from harness import machine, profiles
from harness.estimates import estimate
from harness.failures import Failure
from harness.process_tree import Command, run_command, scratch_folder
from harness.settings import PROGRAMS, Settings
from harness.streams import Series, in_turn, run_series
from harness.tables import Findings, Table, verdict

TARGET_PERCENT = 3.0
WINDOW_S = 4.0
PAIRS_PER_PAIR = 4 / 7  # Each run starts a cluster.
START_UP_ALLOWANCE_S = 120
SUBJECT = "empty tasks"


def only_loopback() -> Command:
    """A prefix that leaves Ray no other network, if the machine allows that."""
    unshare = ["unshare", "--net", *([] if os.geteuid() == 0 else ["--map-root-user"])]
    script = 'PATH="$PATH:/usr/sbin:/sbin" ip link set lo up; exec "$@"'
    prefix = [*unshare, "sh", "-ec", script, "sh"]
    return [] if machine.output_of([*prefix, "true"]) is None else prefix


def measure_pair(settings: Settings, prefix: Command, repeat: int) -> tuple[float, float]:
    """Tasks a second under stock python and under profpython."""
    arguments: Command = [PROGRAMS / "ray_tasks.py", str(WINDOW_S * settings.scale)]

    def rate(is_profiled: bool) -> float:
        profiled = profiles.profpython_command(settings, *arguments)
        command = [*prefix, *(profiled if is_profiled else [settings.python, *arguments])]
        with scratch_folder() as folder:
            run = run_command(settings, command, folder, START_UP_ALLOWANCE_S).checked()
            if is_profiled:
                processes = profiles.read_json_report(settings, folder)["processes"]
                if not any(row["role"].startswith(("Ray task", "Ray worker")) for row in processes):
                    raise run.error("no Ray worker was profiled")
        return float(run.result())

    return in_turn(repeat, partial(rate, False), partial(rate, True))


def measure(settings: Settings) -> Findings:
    version = machine.package_version(settings.python, "ray")
    table = Table(
        "Tasks a second on Ray with two workers: the median of pairs, and its 95% interval. The "
        "driver, the workers, Ray's daemons and the aggregator share one core.",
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
