"""Medians and means, and how far they can be trusted."""

import math
import statistics
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

CONFIDENCE = 0.95
TRIMMED_SHARE = 0.2  # At each end.


@dataclass(frozen=True)
class Estimate:
    middle: float
    low: float
    high: float

    def show(self, digits: int) -> str:
        if self.low == self.high:
            return f"{self.middle:.{digits}f}"
        return f"{self.middle:.{digits}f} ({self.low:.{digits}f} to {self.high:.{digits}f})"


def estimate(values: Iterable[float]) -> Estimate:
    """The median, with the sign test's 95% interval. Up to eight values, that is their range."""
    ordered = sorted(values)
    count = len(ordered)
    trimmed = 0
    # Each value lies below the true median by the toss of a coin, whatever the distribution.
    while 2 * sum(math.comb(count, k) for k in range(trimmed + 2)) / 2**count <= 1 - CONFIDENCE:
        trimmed += 1
    return Estimate(statistics.median(ordered), ordered[trimmed], ordered[-1 - trimmed])


def student_quantile(freedom: float) -> float:
    """For a two-sided 95% interval, by the Cornish-Fisher series, which fails below 2 degrees."""
    if freedom < 2:
        return 12.71
    terms = (1.960, 2.372, 2.823, 2.556, 1.590, 0.733)
    return sum(term / freedom**power for power, term in enumerate(terms))


def mean_of_groups(groups: Sequence[Sequence[float]]) -> Estimate:
    """The mean of the groups' trimmed means, with Yuen's 95% interval.

    A trimmed mean ignores a stall as a median does, and needs fewer values for the same precision.
    A group of one value leaves no interval.
    """
    means, variances, freedoms = [], [], []
    for group in groups:
        cut = int(TRIMMED_SHARE * len(group))
        kept = sorted(group)[cut : len(group) - cut]
        means.append(statistics.fmean(kept))
        if len(kept) > 1:
            clamped = [kept[0]] * cut + kept + [kept[-1]] * cut
            squares = statistics.pvariance(clamped) * len(clamped)
            variances.append(squares / (len(kept) * (len(kept) - 1)))
            freedoms.append(len(kept) - 1)
    mean = statistics.fmean(means)
    if len(variances) < len(groups) or not any(variances):
        return Estimate(mean, mean, mean)
    freedom = sum(variances) ** 2 / sum(v * v / f for v, f in zip(variances, freedoms, strict=True))
    margin = student_quantile(freedom) * math.sqrt(sum(variances)) / len(groups)
    return Estimate(mean, mean - margin, mean + margin)
