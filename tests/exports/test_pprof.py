"""The pprof export, in `go tool pprof`."""

import re
import subprocess
from collections import Counter

import pytest
from recording import METRICS, RUNNING_PARTS, WAITING_PARTS, Totals, amount_in

ROW = re.compile(r" *(\d+)\w* +\S+% +\S+% +(\d+)\w* +\S+% +(.*)")


def pprof(path, *options):
    command = ["go", "tool", "pprof", *options, path]
    outcome = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)
    assert "warning" not in outcome.stderr.lower()
    return outcome.stdout


def top(path, measure, *options):
    unit = "B" if measure.rpartition("_")[2] in ("allocated", "peak", "live") else "us"
    chosen = [f"-sample_index={measure}", f"-unit={unit}"]
    totals = Totals(Counter(), Counter())
    for own, inclusive, name in ROW.findall(
        pprof(path, "-top", "-nodefraction=0", *chosen, *options)
    ):
        totals.own[name] += int(own)
        totals.inclusive[name] += int(inclusive)
    return totals


@pytest.fixture(scope="module")
def exported(job):
    return job.export(".pb.gz")


@pytest.mark.parametrize("metric", METRICS)
def test_one_file_has_every_metric(job, exported, metric):
    job.assert_totals_match(top(exported, metric), metric)


@pytest.mark.parametrize("part", [*RUNNING_PARTS, *WAITING_PARTS, "native_allocated"])
def test_parts_of_time_and_memory_are_sample_types(job, exported, part):
    assert sum(top(exported, part).own.values()) == job.total(part)


@pytest.mark.parametrize("metric", ["cpu", "peak"])
def test_metric_is_the_default_type(job, metric):
    assert f"Type: {metric}\n" in pprof(job.export(".pb.gz", f"--metric={metric}"), "-top")


def test_lines_are_kept(job, exported):
    row = max((row for row in job.report()["lines"] if row["function"] == "hold"), key=wall_us)
    inclusive = top(exported, "wall", "-lines").inclusive
    assert inclusive[f"hold {row['file']}:{row['line']}"] == wall_us(row)


def wall_us(row):
    return amount_in(row, "wall", "total_")


def test_tags_choose_a_process_a_thread_or_a_label(job, exported):
    def focus(tag):
        return top(exported, "cpu", f"-tagfocus={tag}")

    job.assert_totals_match(focus(r"process=process 2\b"), "cpu", "--process=2")
    assert sum(focus("label=^outer").own.values()) == job.label_cpu_us("outer")
    assert sum(focus("label=^outer/inner$").own.values()) == job.label_cpu_us("inner")
    other_threads = focus(r"thread=^thread \d+").inclusive
    assert other_threads["spin"] > 0 == other_threads["main"]
