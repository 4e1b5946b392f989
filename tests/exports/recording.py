"""A recorded job: its exports, and what its JSON report says that they must add up to."""

import itertools
import re
from collections import Counter
from typing import NamedTuple

import pytest

TIME_METRICS = ["cpu", "wall", "await"]
MEMORY_METRICS = ["allocated", "peak", "live"]
METRICS = TIME_METRICS + MEMORY_METRICS
RUNNING_PARTS = ["python", "native", "system", "gc", "unknown"]
WAITING_PARTS = ["gil_wait", "core_wait", "blocked"]
NOT_PROFILED = "[not profiled]"
US_PER_S = 1_000_000


class Sample(NamedTuple):
    track: str
    names: list  # Of functions, the outermost first.
    amount: float  # In microseconds or bytes.


class Totals(NamedTuple):
    """Amounts by the name of a function: its own, and with its callees."""

    own: Counter
    inclusive: Counter

    @classmethod
    def of(cls, samples):
        totals = cls(Counter(), Counter())
        for sample in samples:
            totals.own[sample.names[-1]] += sample.amount
            totals.inclusive.update(dict.fromkeys(sample.names, sample.amount))
        return totals


def plain(name):
    """Without what formats have to escape, each in its own way."""
    return re.sub(r"[^\w<>\[\]. ]", "", name)


def by_plain_name(amounts):
    merged = Counter()
    for name, amount in amounts.items():
        merged[plain(name)] += amount
    return +merged


def exactly(expected):
    """But for the rounding of floats."""
    return pytest.approx(expected, abs=0.01, rel=1e-12)


def amount_in(row, measure, prefix=""):
    if f"{measure}_bytes" in row:
        return row[f"{prefix}{measure}_bytes"]
    name = f"{prefix}{measure}_s"
    return round(row[name if name in row else f"self_{name}"] * US_PER_S)


def process_of(track):
    return int(re.search(r"\(process (\d+)", track)[1])


class Recording:
    def __init__(self, runner):
        self.runner = runner
        self._numbers = itertools.count()

    def export(self, extension, *options):
        """The file's name picks the format."""
        path = self.runner.folder / f"export-{next(self._numbers)}{extension}"
        assert self.runner.run_reporter(self.runner.profile, "-o", path, *options) == (0, "", "")
        return path

    def report(self, *options):
        return self.runner.run_reporter(self.runner.profile, "--format=json", *options).json()

    def total(self, measure):
        return sum(amount_in(row, measure) for row in self.report()["functions"])

    def label_cpu_us(self, name):
        (label,) = [row for row in self.report()["labels"] if row["name"] == name]
        return amount_in(label, "cpu")

    def assert_totals_match(self, totals, measure, *options):
        report = self.report(*options)
        rows = report["functions"]
        expected = Counter()
        for row in rows:
            expected[row["name"]] += amount_in(row, measure)
        if measure == "cpu":
            others = [row for row in report["processes"] if not row["profiled"]]
            expected[NOT_PROFILED] = sum(amount_in(row, "cpu") for row in others)
            assert sum(totals.own.values()) == exactly(amount_in(report, "cpu"))
        assert +expected, f"the job has no {measure}"
        assert by_plain_name(totals.own) == exactly(by_plain_name(expected))

        uses = Counter(plain(row["name"]) for row in rows)
        inclusive = by_plain_name(totals.inclusive)
        for row in rows:
            if uses[plain(row["name"])] == 1:
                assert inclusive[plain(row["name"])] == exactly(amount_in(row, measure, "total_"))

    def assert_processes_match(self, cpu_us_by_track):
        found = Counter()
        for track, cpu_us in cpu_us_by_track:
            found[process_of(track)] += cpu_us
        expected = {row["id"]: amount_in(row, "cpu") for row in self.report()["processes"]}
        assert +found == exactly(+Counter(expected))
        assert len(+found) >= 4
