"""Under any metric, process, label and time, the page shows the figures of the other reports."""

import itertools
import json
import re
from collections import Counter
from pathlib import Path
from urllib.parse import urlencode

import pytest
from report_page import amount, is_shown_as, write_html

PROFILES = sorted((Path(__file__).parents[1] / "profiles").glob("*.profpy"))
READ_VIEWS = (Path(__file__).parent / "read_views.js").read_text("utf-8")
FIELDS = {
    "cpu": "cpu_s",
    "wall": "wall_s",
    "await": "await_s",
    "allocated": "allocated_bytes",
    "peak": "peak_bytes",
    "live": "live_bytes",
}
SUPERVISOR = "--prof-run"  # It does none of the work, and the page leaves it out.
SUMMARY_ROW = re.compile(r"^ +([\d.]+ m?s) +<?\d+% +\S+ +(\S+\.py:\d+)", re.MULTILINE)
# As shares of the run. The odd numbers cut through samples.
TIMES = [None, (0.03, 0.41), (0.37, 0.79), (0.71, 1.1)]
# The reader rounds each sample that it cuts to a microsecond, and each allocation to a byte.
NOISE = {"s": 1e-4, "bytes": 100}


def list_choices(whole, wants_all):
    """Triples of a process, a label and a time: all of them, or else a few."""
    processes = [None, *(row["id"] for row in whole["processes"] if row["role"] != SUPERVISOR)]
    labels = [None, *(label["name"] for label in whole["labels"])]
    times = [time and [round(share * whole["elapsed_s"], 3) for share in time] for time in TIMES]
    if wants_all:
        return itertools.product(processes, labels, times)
    return [
        (None, None, None),
        (None, None, times[2]),
        (processes[-1], None, times[3]),
        *((None, label, time) for label, time in zip(labels[1:], (None, times[1]), strict=False)),
    ]


def read_json(runner, profile, process=None, label=None, time=None):
    options = [f"--process={process}"] if process else []
    options += [f"--label={label}"] if label else []
    options += [f"--since={time[0]}", f"--until={time[1]}"] if time else []
    outcome = runner.run_reporter(profile, "--format=json", *options)
    if "no label is named" in outcome.stderr:
        return None
    return json.loads(outcome.succeeded().stdout)


def encode_state(process, label, time):
    state = {
        "allFrames": "true",
        "flatLabels": "true",
        "process": process or "",
        "label": label or "",
    }
    if time:
        state["range"] = "_".join(str(round(seconds * 1e6)) for seconds in time)
    return urlencode(state)


def assert_equal(shown, expected, field, what):
    """`shown` has texts and `expected` numbers, by the same names. What either lacks is 0."""
    noise = NOISE[field.rsplit("_", 1)[1]]
    wrong = {
        name: (shown.get(name), expected.get(name))
        for name in {*shown, *expected}
        if not is_shown_as(expected.get(name, 0), shown.get(name) or "0", noise)
    }
    assert not wrong, f"{what}: {field}"


def check_overview(shown, report, choice):
    figures = shown["figures"]
    elapsed = figures.get("Elapsed") or figures.get("Chosen time")
    assert_equal({"CPU": figures["CPU time"]}, {"CPU": report["cpu_s"]}, "cpu_s", choice)
    roles = Counter()
    for process in report["processes"]:
        roles[process["role"]] += process["cpu_s"]
    assert_equal(dict(shown["roles"]), roles, "cpu_s", choice)
    programs = {(row["pid"], row["role"], row["profiled"]) for row in report["processes"]}
    count = sum(pid != 0 and role != SUPERVISOR for pid, role, _ in programs)
    assert int(figures["Processes"]) == count, choice
    # Under a label the page gives these for the label's time, and the JSON report for the run's.
    if elapsed is not None:
        times = {"elapsed": elapsed, "paused": figures.get("Paused")}
        expected = {"elapsed": report["elapsed_s"], "paused": report.get("paused_s", 0)}
        assert_equal(times, expected, "elapsed_s", choice)
        recorded_s = expected["elapsed"] - expected["paused"]
        cores = report["cpu_s"] / recorded_s if recorded_s > 1e-6 else 0
        assert is_shown_as(cores, figures["Cores busy"], 0.002 * cores), choice
        peak = {"peak": report.get("peak_resident_bytes", 0)}
        assert_equal({"peak": figures.get("Peak memory")}, peak, "peak_bytes", choice)


def check_lanes(shown, report, field, choice):
    """Each lane is rounded, so their sum is compared loosely."""
    own = f"self_{field}"
    expected = report["cpu_s"] if field == "cpu_s" else sum(f[own] for f in report["functions"])
    lanes = [amount(text) for text in shown["lanes"]]
    assert sum(lanes) == pytest.approx(expected, rel=0.005, abs=0.0005 * len(lanes)), choice


def check_functions(shown, report, field, choice):
    """Names are shortened in the page, so amounts are paired by their order."""
    own = f"self_{field}" if field in ("cpu_s", "wall_s") else field
    for column, name in enumerate((own, f"total_{field}")):
        texts = sorted((row[column] for row in shown["functions"]), key=amount, reverse=True)
        values = sorted((function[name] for function in report["functions"]), reverse=True)
        assert_equal(dict(enumerate(texts)), dict(enumerate(values)), name, choice)


def check_source(shown, report, field, choice):
    if shown["path"] is not None:
        paths = {row["file"] for row in report["lines"] if row["file"].endswith(shown["path"])}
        lines = Counter()
        for row in report["lines"]:
            lines[row["line"]] += row[field] if row["file"] == min(paths, key=len) else 0
        assert_equal(dict(shown["lines"]), lines, field, choice)


def check_labels(shown, report, field, choice):
    expected = {label["name"]: label[field] for label in report["labels"]}
    assert_equal(dict(shown["labels"]), expected, field, choice)


def check_summary(shown, runner, profile, metric):
    """Folded, each of the text's hottest functions has its amount in the page."""
    outcome = runner.run_reporter(profile, f"--metric={metric}", env={"COLUMNS": 200})
    section = outcome.succeeded().stdout.partition("Hottest functions")[2].partition("\n\n")[0]
    own = {place: row[0] for row, place in zip(shown["functions"], shown["places"], strict=True)}
    for text, place in SUMMARY_ROW.findall(section):
        assert is_shown_as(amount(text), own[place], 0.005), (metric, place)


@pytest.mark.parametrize("profile", PROFILES, ids=lambda path: path.stem)
def test_page_agrees_with_the_json_and_text_reports(visit, tab, runner, profile, pytestconfig):
    whole = read_json(runner, profile)
    visit(write_html(runner, profile, path=runner.folder / "report.html"))
    metrics = [name for name, field in FIELDS.items() if field in whole["lines"][0]]
    for choice in list_choices(whole, pytestconfig.getoption("every_choice")):
        report = read_json(runner, profile, *choice)
        pages = tab.evaluate(READ_VIEWS, [encode_state(*choice), metrics])
        for metric, shown in zip(metrics, pages, strict=True):
            field, what = FIELDS[metric], (metric, *choice)
            if report is None or not any(field in row for row in report["lines"]):
                check_functions(shown, {"functions": []}, field, what)
            else:
                check_functions(shown, report, field, what)
                check_source(shown, report, field, what)
                if choice[1] is None:
                    check_labels(shown, report, field, what)
            if report is not None and metric == "cpu":
                check_overview(shown, report, what)
            if report is not None and metric in ("cpu", "wall"):
                check_lanes(shown, report, field, what)
    for metric, shown in zip(metrics, tab.evaluate(READ_VIEWS, ["", metrics[:2]]), strict=False):
        check_summary(shown, runner, profile, metric)
