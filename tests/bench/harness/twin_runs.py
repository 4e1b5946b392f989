"""Runs a case's program and its twin, and keeps their profiles and times in a folder.

A prediction is about the `elapsed_s` of a profiled run, so that is what is measured on both sides.
"""

import dataclasses
import json
import shutil
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from harness import machine, profiles, streams
from harness.failures import MISSING, MeasurementError
from harness.process_tree import run_command, scratch_folder
from harness.settings import Settings
from harness.twins import Case, Variant, planted

MEASUREMENT_NAME = "measured.json"
CLUSTER_ALLOWANCE_S = 60


@dataclass(frozen=True)
class Measurement:
    """Has the marks too, so that kept profiles can be judged after their program was edited."""

    kind: str | None
    lines: list[int]
    before_s: list[float] = field(default_factory=list)
    after_s: list[float] = field(default_factory=list)


def kept_profile(folder: Path, side: str, pair: int) -> Path:
    return folder / f"{side}-{pair + 1}.profpy"


def run_once(settings: Settings, program: Path, variant: Variant, keep: Path) -> tuple[float, Any]:
    """The elapsed time, and the result that the program printed."""
    cores = streams.cores()[: variant.cores]
    if len(cores) < variant.cores:
        raise MeasurementError(f"it needs {variant.cores} cores")
    command = [
        *machine.only_loopback(),
        *["taskset", "--cpu-list", ",".join(map(str, cores))],
        *profiles.profpython_command(settings, program, *variant.arguments.split()),
    ]
    with scratch_folder() as folder:
        result = run_command(settings, command, folder, CLUSTER_ALLOWANCE_S).checked().result()
        shutil.copyfile(profiles.profile_in(folder), keep)
        return profiles.read_json_report(settings, folder)["elapsed_s"], result


def record(settings: Settings, case: Case, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / MEASUREMENT_NAME).unlink(missing_ok=True)
    marks = planted(case.program)
    measured = Measurement(next(iter(marks.values()), None), list(marks))
    sides = [("before", case.before, measured.before_s)]
    if case.after is not None:
        sides.append(("after", case.after, measured.after_s))
    results = []
    for pair in range(settings.twin_pairs):
        for side, variant, times in sides[:: -1 if pair % 2 else 1]:
            keep = kept_profile(folder, side, pair)
            elapsed_s, result = run_once(settings, case.program, variant, keep)
            times.append(elapsed_s)
            results.append(result)
    if any(result != results[0] for result in results):
        raise MeasurementError(f"the runs printed different results: {results}")
    (folder / MEASUREMENT_NAME).write_text(json.dumps(dataclasses.asdict(measured)) + "\n")


def load(folder: Path) -> Measurement:
    try:
        return Measurement(**json.loads((folder / MEASUREMENT_NAME).read_text()))
    except (OSError, ValueError, TypeError) as error:
        raise MeasurementError(f"no measurement was kept: {error}", label=MISSING) from error


def reports(settings: Settings, folder: Path, measured: Measurement, *options: str) -> list[Any]:
    """The JSON report on each run before the change."""
    outputs = []
    with scratch_folder() as scratch:
        for pair in range(len(measured.before_s)):
            profile = kept_profile(folder, "before", pair)
            command = [settings.profpython_report, profile, "--format=json", *options]
            outputs.append(run_command(settings, command, scratch).checked().output)
    return [json.loads(output) for output in outputs]
