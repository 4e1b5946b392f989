"""Time that a label, a pause or a resume takes."""

from functools import partial

from harness import profiles
from harness.estimates import estimate
from harness.failures import Failure
from harness.process_tree import run_command, scratch_folder
from harness.settings import PROGRAMS, Settings
from harness.streams import Series, run_series
from harness.tables import Findings, Table, verdict

LABEL_TARGET_NS = 1000.0
USES = 500_000


def measure_once(settings: Settings, _repeat: int) -> dict[str, float]:
    arguments = (PROGRAMS / "label_cost.py", str(settings.scaled(USES)))
    with scratch_folder() as folder:
        run = run_command(settings, profiles.profpython_command(settings, *arguments), folder)
        return dict(run.checked().result())


def measure(settings: Settings) -> Findings:
    results = run_series({"labels": Series(partial(measure_once, settings), settings.pairs)})
    table = Table(
        "Nanoseconds that each use of the module adds to a loop while the run records: the median "
        "of runs, and its 95% interval. For labels it is CPU time. A pause also waits for the "
        "aggregator.",
        ["use", "added", "target", "met"],
    )
    runs = results["labels"]
    if isinstance(runs, Failure):
        table.add_failure("labels", runs)
        return Findings([table], results)
    for use in runs[0]:
        added_ns = estimate(run[use] for run in runs)
        target = [f"{LABEL_TARGET_NS:g}", verdict(added_ns, LABEL_TARGET_NS)]
        table.add(use, added_ns.show(0), *(["", ""] if use.startswith("pause") else target))
    return Findings([table], results)
