"""One aggregator under 500 live processes."""

from dataclasses import dataclass
from functools import partial

from harness import kernel, profiles
from harness.crowd import crowd_command, percent_of_a_core
from harness.failures import Failure, attempt
from harness.process_tree import Exit, ProcessTree, scratch_folder
from harness.settings import Settings
from harness.tables import MEGABYTE, NO_TARGET, Findings, Table, verdict, yes_or_no

WORKERS = 500
BURST_S = 0.002
PAUSE_S = 1
WINDOW_S = 8
START_ALLOWANCE_S = 0.2  # For each worker, on top of the timeout.
TARGET_PERCENT = 10
TARGET_MB = 100


@dataclass(frozen=True)
class Load:
    processes: int
    profiled_processes: int
    is_complete: bool
    lost_samples: int
    known_s: float
    charged_s: float
    steady_percent: float
    aggregator: Exit


def run_crowd(settings: Settings) -> Load:
    workers = settings.scaled(WORKERS)
    window_s = WINDOW_S * settings.scale
    command = crowd_command(settings, "spawn", workers, BURST_S, PAUSE_S)
    extra_s = window_s + workers * START_ALLOWANCE_S
    with scratch_folder() as folder:
        with ProcessTree(settings, command, folder, extra_s) as tree:
            pids = {tree.pid, *tree.wait_for_result()}
            [steady_percent] = percent_of_a_core([kernel.find_aggregator()], window_s)
            run = tree.finish().checked()
        report = profiles.read_json_report(settings, folder)
    worker_lines = [line for line in run.output.splitlines() if line.startswith("WORKER ")]
    return Load(
        processes=len(pids),
        profiled_processes=len(pids & {p["pid"] for p in report["processes"] if p["profiled"]}),
        is_complete=report["complete"],
        lost_samples=report["lost_samples"],
        known_s=BURST_S + sum(float(line.split()[1]) for line in worker_lines),
        charged_s=sum(f["total_cpu_s"] for f in report["functions"] if f["name"] == "burst"),
        steady_percent=steady_percent,
        aggregator=run.aggregator(),
    )


def add_rows(table: Table, load: Load) -> None:
    has_all = load.profiled_processes == load.processes
    found = f"{load.profiled_processes} of {load.processes}"
    table.add("processes in the profile", found, "all", yes_or_no(has_all))
    table.add("profile is complete", str(load.is_complete), "True", yes_or_no(load.is_complete))
    table.add("lost samples", str(load.lost_samples), "0", verdict(load.lost_samples, 0))
    charged = f"{load.charged_s:.2f} s of {load.known_s:.2f} s"
    table.add("CPU time charged to the bursts", charged, *NO_TARGET)
    percents = {
        "while all are alive": load.steady_percent,
        "over the whole run": 100 * load.aggregator.cpu_s / load.aggregator.wall_s,
    }
    for period, percent in percents.items():
        table.add(
            f"aggregator's share of a core, {period}",
            f"{percent:.2f}%",
            f"{TARGET_PERCENT}%",
            verdict(percent, TARGET_PERCENT),
        )
    peak_mb = load.aggregator.peak_rss_bytes / MEGABYTE
    table.add(
        "aggregator's peak RSS", f"{peak_mb:.1f} MB", f"{TARGET_MB} MB", verdict(peak_mb, TARGET_MB)
    )


def measure(settings: Settings) -> Findings:
    table = Table(
        f"{settings.scaled(WORKERS)} spawned workers, on all cores, that each work for "
        f"{1000 * BURST_S:g} ms every {PAUSE_S} s. All are alive for "
        f"{WINDOW_S * settings.scale:g} s.",
        ["measure", "result", "target", "met"],
    )
    load = attempt(partial(run_crowd, settings))
    if isinstance(load, Failure):
        table.add_failure("all", load)
    else:
        add_rows(table, load)
    return Findings([table], load)
