"""Wall time over stock python with native stacks, beside py-spy --native."""

import dataclasses
from pathlib import Path

from harness import profiles
from harness.comparison import note_failures, run_grid
from harness.process_tree import Command, Run
from harness.settings import WORKLOADS, Settings
from harness.tables import Findings
from harness.tools import Profpython, PySpy, Stock

from sections.overhead import pairs_for, ratio_table, series_for, warm_up

TARGET_RATIO = 1.03
# Deep Python stacks, long native calls, workers, and many imports.
WORKLOAD_NAMES = ["deep", "numpy", "joblib", "tests"]


class NativeProfpython(Profpython):
    def command(self, script: Path, argument: str, cpu_mode: bool) -> Command:
        launcher, *rest = super().command(script, argument, cpu_mode)
        return [launcher, "--prof-native", *rest]

    def run(self, script: Path, scale: float, folder: Path, cpu_mode: bool = False) -> Run:
        run = super().run(script, scale, folder, cpu_mode)
        # The other workloads may well stay inside the interpreter, whose frames are hidden.
        if script == WORKLOADS["numpy"]:
            functions = profiles.read_json_report(self.settings, folder)["functions"]
            if not any(".so" in Path(function["file"] or "").name for function in functions):
                raise run.error("its profile has no native frame")
        return run


class NativePySpy(PySpy):
    def command(self, script: Path, argument: str, cpu_mode: bool) -> Command:
        executable, verb, *rest = super().command(script, argument, cpu_mode)
        return [executable, verb, "--native", *rest]


def measure(settings: Settings) -> Findings:
    names = [name for name in WORKLOAD_NAMES if name in settings.workloads]
    settings = dataclasses.replace(settings, workloads=names)
    kinds = (Stock, NativeProfpython, NativePySpy)
    tools = [kind(settings) for kind in kinds if kind.name in settings.tools]
    warm_up(settings, tools)
    results = run_grid(settings.select(WORKLOADS), tools, series_for)
    columns = [tool.name for tool in tools]
    counts = ", ".join(f"{tool.name} {pairs_for(tool)}" for tool in tools)
    wall_caption = (
        "Wall time of profpython --prof-native and py-spy --native, over stock python's, at "
        f"100 Hz: the median of pairs and its 95% interval. Pairs: {counts}."
    )
    cpu_caption = "CPU time of the whole process tree, over stock python's, in the same pairs."
    tables = [
        ratio_table(results, columns, "wall", wall_caption, TARGET_RATIO),
        ratio_table(results, columns, "cpu", cpu_caption),
    ]
    note_failures(tables[0], results)
    return Findings(tables, results)
