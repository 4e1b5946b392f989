"""The profiler's own CPU time at 100 and 1000 Hz, checked against the kernel's accounting."""

import time
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from harness import kernel, profiles
from harness.failures import Failure
from harness.process_tree import POLL_INTERVAL_S, ProcessTree, scratch_folder
from harness.settings import WORKLOADS, Settings
from harness.streams import Series, run_series
from harness.tables import Findings, Table, verdict

TARGET_PERCENT_BY_RATE = {100: 0.5, 1000: 3.0}
REPEATS = 3


@dataclass(frozen=True)
class Cost:
    program_s: float
    reported_s: float
    parts: profiles.OwnCost
    kernel_sampler_s: float
    kernel_aggregator_s: float

    @property
    def reported_percent(self) -> float:
        return 100 * self.reported_s / self.program_s

    @property
    def kernel_percent(self) -> float:
        profiler_s = self.kernel_sampler_s + self.kernel_aggregator_s + self.parts.handlers_s
        return 100 * profiler_s / self.program_s


def watch_samplers(tree: ProcessTree) -> float:
    """The CPU time of all sampler threads, each as last seen before it ended."""
    last_seen_s: dict[int, float] = {}
    while tree.is_running():
        for pid in kernel.descendants():
            # Other threads inherit the executable's name, which is the same as the sampler's.
            # The sampler is the oldest of them but the main thread.
            threads = [thread for thread in kernel.threads_of(pid) if thread != pid]
            sampler = next((t for t in threads if kernel.name_of(t) == kernel.SAMPLER_NAME), None)
            if sampler is not None and (cpu_s := kernel.thread_cpu_s(pid, sampler)):
                last_seen_s[sampler] = cpu_s
        time.sleep(POLL_INTERVAL_S)
    return sum(last_seen_s.values())


def measure_cost(settings: Settings, script: Path, rate_hz: int, _repeat: int) -> Cost:
    arguments = (f"--prof-rate={rate_hz}", script, str(settings.scale))
    command = profiles.profpython_command(settings, *arguments)
    with scratch_folder() as folder:
        with ProcessTree(settings, command, folder) as tree:
            sampler_s = watch_samplers(tree)
            run = tree.finish().checked()
        parts = profiles.read_own_cost(folder)
        reported_s = profiles.read_json_report(settings, folder)["profiler_cpu_s"]
    aggregator_s = run.aggregator().cpu_s
    program_s = run.cpu_s - aggregator_s - sampler_s - parts.handlers_s
    return Cost(program_s, reported_s, parts, sampler_s, aggregator_s)


def add_row(table: Table, subject: str, costs: list[Cost], target_percent: float) -> None:
    cost = sorted(costs, key=lambda cost: cost.kernel_percent)[len(costs) // 2]
    table.add(
        subject,
        f"{cost.reported_percent:.2f}%",
        f"{cost.kernel_percent:.2f}%",
        f"{1000 * cost.parts.sampler_s:.1f} / {1000 * cost.kernel_sampler_s:.1f}",
        f"{1000 * cost.parts.aggregator_s:.1f} / {1000 * cost.kernel_aggregator_s:.1f}",
        f"{1000 * cost.parts.handlers_s:.1f}",
        f"{cost.parts.cpu_samples / cost.program_s:.0f}",
        f"{target_percent:g}%",
        verdict(max(cost.reported_percent, cost.kernel_percent), target_percent),
    )


def measure(settings: Settings) -> Findings:
    repeats = min(REPEATS, settings.pairs)
    results = run_series(
        {
            (workload, rate_hz): Series(partial(measure_cost, settings, script, rate_hz), repeats)
            for rate_hz in TARGET_PERCENT_BY_RATE
            for workload, script in settings.select(WORKLOADS).items()
        }
    )
    table = Table(
        f"The profiler's CPU time as a share of the program's, in the median of {repeats} runs. "
        "Pairs of figures are profpython's own, then the kernel's. The kernel cannot tell signal "
        "handlers from the program, so both shares take them from the profile, and both must meet "
        f"the target. Sampler threads are read every {1000 * POLL_INTERVAL_S:.0f} ms.",
        [
            "workload",
            "`profiler_cpu_s`",
            "by the kernel",
            "sampler, ms",
            "aggregator, ms",
            "handlers, ms",
            "CPU samples a second",
            "target",
            "met",
        ],
    )
    raw = {}
    for (workload, rate_hz), costs in results.items():
        subject = f"{workload}, {rate_hz} Hz"
        raw[subject] = costs
        if isinstance(costs, Failure):
            table.add_failure(subject, costs)
        else:
            add_row(table, subject, costs, TARGET_PERCENT_BY_RATE[rate_hz])
    return Findings([table], raw)
