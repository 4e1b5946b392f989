"""Medians, and how far they can be trusted."""

import math
import statistics
from collections.abc import Iterable
from dataclasses import dataclass

CONFIDENCE = 0.95


@dataclass(frozen=True)
class Estimate:
    median: float
    low: float
    high: float

    def show(self, digits: int) -> str:
        if self.low == self.high:
            return f"{self.median:.{digits}f}"
        return f"{self.median:.{digits}f} ({self.low:.{digits}f} to {self.high:.{digits}f})"


def estimate(values: Iterable[float]) -> Estimate:
    """The median, with the sign test's 95% interval. Up to eight values, that is their range."""
    ordered = sorted(values)
    count = len(ordered)
    trimmed = 0
    # Each value lies below the true median by the toss of a coin, whatever the distribution.
    while 2 * sum(math.comb(count, k) for k in range(trimmed + 2)) / 2**count <= 1 - CONFIDENCE:
        trimmed += 1
    return Estimate(statistics.median(ordered), ordered[trimmed], ordered[-1 - trimmed])
