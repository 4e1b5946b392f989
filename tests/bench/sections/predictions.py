"""Findings and --what-if, against what the cured or changed program really takes.

Each run's profile is judged. A cause counts as found if it is first in most runs, and a healthy
program must have no finding in any.
"""

import fnmatch
import statistics
import sys
from collections import Counter
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from harness import twin_runs
from harness.failures import Failure, MeasurementError, attempt
from harness.process_tree import scratch_folder
from harness.settings import Settings
from harness.tables import NOT_MEASURED, Findings, Table, yes_or_no
from harness.twin_runs import Measurement
from harness.twins import Case, Group, all_cases

CAUSE_TARGET = 0.9
SAVING_TOLERANCE = 0.2
WHAT_IF_TOLERANCE = 0.1

CAUSE = "the first finding is the planted kind, at a planted line"
SAVING = f"its saving is within {SAVING_TOLERANCE:.0%} of the measured one"
WHAT_IF = f"--what-if is within {WHAT_IF_TOLERANCE:.0%} of the changed program"
SILENT = "a healthy program gets no finding"
# The group of cases that each is asked of, and the share of them that must meet it.
TARGETS = {
    CAUSE: (Group.SLOW, CAUSE_TARGET),
    SAVING: (Group.SLOW, 1.0),
    WHAT_IF: (Group.WHAT_IF, 1.0),
    SILENT: (Group.HEALTHY, 1.0),
}


@dataclass(frozen=True)
class Verdict:
    cells: list[str]
    met: dict[str, bool]
    measured: Measurement


def chosen_cases(patterns: list[str]) -> list[Case]:
    return [
        case
        for case in all_cases()
        if any(
            pattern == case.group.value or fnmatch.fnmatchcase(case.name, pattern)
            for pattern in patterns
        )
    ]


def spread(values: list[float]) -> str:
    return f"{statistics.median(values):.2f} ({min(values):.2f} to {max(values):.2f})"


def compare(predicted: list[float], real: list[float], tolerance: float) -> tuple[list[str], bool]:
    """The cells for the prediction and its error, and whether that is within the tolerance."""
    if not predicted:
        return ["", ""], False
    predicted_s, real_s = statistics.median(predicted), statistics.median(real)
    if real_s <= 0:
        return [f"{predicted_s:.2f}", "nothing saved"], False
    error = predicted_s / real_s - 1
    return [f"{predicted_s:.2f}", f"{error:+.0%}"], abs(error) <= tolerance


def describe(finding: Any, program: Path) -> str:
    if finding is None:
        return "none"
    if not finding.get("file"):
        return finding["kind"]
    name = Path(finding["file"]).name
    place = "line " if name == program.name else f"{name}:"
    return f"{finding['kind']}, {place}{finding.get('line')}"


def judge_slow(case: Case, measured: Measurement, reports: list[Any]) -> Verdict:
    firsts = [next(iter(report["findings"]), None) for report in reports]
    of_kind = [first for first in firsts if first and first["kind"] == measured.kind]
    at_line = [
        first
        for first in of_kind
        if Path(first.get("file") or "").name == case.program.name
        and first.get("line") in measured.lines
    ]
    is_found = 2 * len(at_line) > len(firsts)
    savings = [old - new for old, new in zip(measured.before_s, measured.after_s, strict=True)]
    cells, is_close = compare([first["seconds"] for first in of_kind], savings, SAVING_TOLERANCE)
    usual = Counter(describe(first, case.program) for first in firsts).most_common(1)[0][0]
    cause = [usual, f"{len(of_kind)}/{len(firsts)}", f"{len(at_line)}/{len(firsts)}"]
    times = [f"{statistics.median(measured.before_s):.2f}", spread(savings), *cells]
    met = {CAUSE: is_found, SAVING: is_close}
    return Verdict([*cause, *times, yes_or_no(is_found and is_close)], met, measured)


def judge_healthy(case: Case, measured: Measurement, reports: list[Any]) -> Verdict:
    counts = Counter(
        describe(finding, case.program) for report in reports for finding in report["findings"]
    )
    found = "; ".join(f"{text} ({count}/{len(reports)})" for text, count in counts.items())
    cells = [f"{statistics.median(measured.before_s):.2f}", found or "none", yes_or_no(not counts)]
    return Verdict(cells, {SILENT: not counts}, measured)


def judge_what_if(case: Case, measured: Measurement, reports: list[Any]) -> Verdict:
    predictions = [report.get("prediction") for report in reports]
    if not all(predictions):
        raise MeasurementError("the report has no prediction")
    predicted = [prediction["elapsed_s"] for prediction in predictions]
    cells, is_close = compare(predicted, measured.after_s, WHAT_IF_TOLERANCE)
    low_s, high_s = (statistics.median(p[key] for p in predictions) for key in ("low_s", "high_s"))
    times = [f"{statistics.median(measured.before_s):.2f}", spread(measured.after_s), *cells]
    cells = [" ".join(case.what_if), *times, f"{low_s:.2f} to {high_s:.2f}", yes_or_no(is_close)]
    return Verdict(cells, {WHAT_IF: is_close}, measured)


JUDGES = {Group.SLOW: judge_slow, Group.HEALTHY: judge_healthy, Group.WHAT_IF: judge_what_if}


def judge(settings: Settings, case: Case, folder: Path) -> Verdict:
    if not settings.judges_only:
        print(f"[{case.name}]", file=sys.stderr)
        twin_runs.record(settings, case, folder)
    measured = twin_runs.load(folder)
    options = [f"--what-if={change}" for change in case.what_if]
    reports = twin_runs.reports(settings, folder, measured, *options)
    return JUDGES[case.group](case, measured, reports)


def empty_tables() -> dict[Group, Table]:
    compared = ["predicted", "error"]
    return {
        Group.SLOW: Table(
            "Slow programs: the first finding, the runs in which it had the planted kind and also "
            "a planted line, and the seconds that the cure saved: the median of pairs, and their "
            "range. Both twins are profiled.",
            ["program", "first finding", "kind", "line", "elapsed", "saved", *compared, "met"],
        ),
        Group.WHAT_IF: Table(
            "--what-if: the elapsed seconds before and after the real change, as medians of runs.",
            ["case", "--what-if", "before", "after", *compared, "predicted range", "met"],
        ),
        Group.HEALTHY: Table("Healthy programs.", ["program", "elapsed", "findings", "met"]),
    }


def summarize(cases: list[Case], verdicts: dict[str, Verdict | Failure]) -> Table:
    table = Table(
        "The targets. A case that could not be measured counts as missed.",
        ["target", "cases", "needed", "met"],
    )
    for target, (group, share) in TARGETS.items():
        asked = [verdicts[case.name] for case in cases if case.group == group]
        judged = [verdict for verdict in asked if isinstance(verdict, Verdict)]
        count = sum(verdict.met[target] for verdict in judged)
        met = yes_or_no(count / len(asked) >= share) if judged else NOT_MEASURED
        table.add(target, f"{count} of {len(asked)}", f"{share:.0%}", met)
    return table


def measure(settings: Settings) -> Findings:
    cases = chosen_cases(settings.cases)
    with scratch_folder() as scratch:
        folder = settings.kept_folder or scratch
        verdicts = {
            case.name: attempt(partial(judge, settings, case, folder / case.name)) for case in cases
        }
    tables = empty_tables()
    for case in cases:
        verdict = verdicts[case.name]
        if isinstance(verdict, Failure):
            tables[case.group].add_failure(case.name, verdict)
        else:
            tables[case.group].add(case.name, *verdict.cells)
    filled = [table for table in tables.values() if table.rows]
    return Findings([*filled, summarize(cases, verdicts)], verdicts)
