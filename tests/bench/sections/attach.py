"""--prof-attach beside py-spy: errors in CPU time, impossible stacks, and the target's delay."""

import json
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from harness import profiles
from harness.estimates import estimate
from harness.failures import Failure, attempt
from harness.process_tree import Command, run_command, scratch_folder
from harness.settings import KNOWN_PROGRAMS, PROGRAMS, Settings
from harness.tables import Findings, Table, verdict
from harness.tools import RATE_HZ, Profpython, PySpy, Stock, Tool

CHAINS = PROGRAMS / "chains.py"
CHAIN_ENDS = [("alternate", f"{color}_outer", f"{color}_inner") for color in ("red", "blue")]
POSSIBLE = {chain[:depth] for chain in CHAIN_ENDS for depth in (1, 2, 3)}
CHAINS_RATE_HZ = 1000  # For enough samples to tell a thousandth.
LEAST_SHARE = 0.05  # A function with less of the time has too few samples to judge.
MAX_ERROR_PERCENT = 5
MAX_IMPOSSIBLE_PERCENT = 0.1
MAX_DELAY_PERCENT = 1

# The shell starts the target, and gives its pid to the tool.
ATTACH = 'p=$1 g=$2 s=$3 a=$4; shift 4; "$p" "$g" "$s" "$a" & sleep 0.2; "$@"$!; wait'


class Attaching(Tool):
    rate_hz = RATE_HZ

    def attach_command(self) -> Command:
        """Its last word lacks only the pid."""
        return ["true", ""]

    def command(self, script: Path, argument: str, cpu_mode: bool) -> Command:
        target: Command = [self.python, PROGRAMS / "attach_gate.py", script, argument]
        return ["sh", "-c", ATTACH, "sh", *target, *self.attach_command()]

    def collapsed(self, folder: Path) -> str:
        return (folder / self.output_name).read_text()

    def stacks(self, folder: Path) -> Iterator[tuple[list[str], int]]:
        for line in self.collapsed(folder).splitlines():
            frames, _, weight = line.rpartition(" ")
            yield [frame.partition(" (")[0] for frame in frames.split(";")], int(weight)


class Unwatched(Attaching, Stock):
    pass


class AttachedProfpython(Attaching, Profpython):
    def attach_command(self) -> Command:
        options = ["--prof-quiet", f"--prof-rate={self.rate_hz}", "--prof-attach="]
        return profiles.profpython_command(self.settings, *options)

    def collapsed(self, folder: Path) -> str:
        report = self.settings.profpython_report
        command: Command = [report, profiles.profile_in(folder), "--format=collapsed"]
        return run_command(self.settings, command, folder).checked().output


class AttachedPySpy(Attaching, PySpy):
    options: tuple[str, ...] = ()

    def attach_command(self) -> Command:
        options = [f"--rate={self.rate_hz}", "--subprocesses", "--format=raw", *self.options]
        return [self.executable("py-spy"), "record", *options, "-o", self.output_name, "--pid="]


class NonblockingPySpy(AttachedPySpy):
    name = "py-spy --nonblocking"
    options = ("--nonblocking",)


def worst_error_percent(script: Path, tool: Attaching) -> float:
    with scratch_folder() as folder:
        known_s: dict[str, float] = tool.run(script, tool.settings.scale, folder).result()
        reported_s = tool.seconds_by_function(folder)
    least_s = LEAST_SHARE * sum(known_s.values())
    return max(
        100 * abs(reported_s.get(name, 0) - seconds) / seconds
        for name, seconds in known_s.items()
        if seconds >= least_s
    )


def impossible_percent(tool: Attaching) -> float:
    tool = type(tool)(tool.settings)
    tool.rate_hz = CHAINS_RATE_HZ
    weights: Counter[bool] = Counter()
    with scratch_folder() as folder:
        tool.run(CHAINS, tool.settings.scale, folder)
        for frames, weight in tool.stacks(folder):
            names = tuple(name for name in frames if any(name in chain for chain in CHAIN_ENDS))
            weights[names in POSSIBLE] += weight if names else 0
    return 100 * weights[False] / max(weights.total(), 1)


def times_s(tool: Attaching) -> list[float]:
    with scratch_folder() as folder:
        tool.run(CHAINS, tool.settings.scale, folder)
        times: list[float] = json.loads((folder / "times.json").read_text())
    return times


def delay_percent(tool: Attaching) -> float:
    wall_s, cpu_s = times_s(tool)
    return 100 * (wall_s - cpu_s) / cpu_s


def slowdown_percent(tool: Attaching) -> float:
    return 100 * (times_s(tool)[0] / times_s(Unwatched(tool.settings))[0] - 1)


def measure(settings: Settings) -> Findings:
    tools: list[Attaching] = [AttachedProfpython(settings)]
    if PySpy.name in settings.tools:
        tools += [AttachedPySpy(settings), NonblockingPySpy(settings)]
    rows: list[tuple[str, Callable[[Attaching], float], float]] = [
        (f"worst function, {name}", partial(worst_error_percent, script), MAX_ERROR_PERCENT)
        for name, script in settings.select(KNOWN_PROGRAMS).items()
    ]
    rows += [
        ("impossible stacks", impossible_percent, MAX_IMPOSSIBLE_PERCENT),
        ("target kept off its core", delay_percent, MAX_DELAY_PERCENT),
        ("target's wall time, over stock's", slowdown_percent, MAX_DELAY_PERCENT),
    ]
    caption = (
        f"Attached to a running program, in percent: the median of {settings.peer_pairs} runs, on "
        "all cores. The last three are of a program that makes nothing but brief calls."
    )
    table = Table(caption, ["", *(tool.name for tool in tools), "target", "met"])
    raw: dict[str, dict[str, list[float] | Failure]] = {}

    def repeat(run: Callable[[Attaching], float], tool: Attaching) -> list[float]:
        return [run(tool) for _ in range(settings.peer_pairs)]

    for name, run, limit in rows:
        raw[name] = {tool.name: attempt(partial(repeat, run, tool)) for tool in tools}
        own = raw[name][Profpython.name]
        if isinstance(own, Failure):
            table.add_failure(name, own)
            continue
        cells = [
            values.label if isinstance(values, Failure) else estimate(values).show(2)
            for values in raw[name].values()
        ]
        table.add(name, *cells, f"{limit}", verdict(estimate(own), limit))
    return Findings([table], raw)
