"""The tolerance is what the binomial distribution says."""

from fractions import Fraction
from math import comb

import pytest
from harness import STALL_S
from tolerance import tolerance_s

pytestmark = pytest.mark.ci


def chance_of_error(is_counted, samples, share):
    """In exact arithmetic."""
    return sum(
        comb(samples, hits) * share**hits * (1 - share) ** (samples - hits)
        for hits in range(samples + 1)
        if is_counted(abs(hits - samples * share))
    )


@pytest.mark.parametrize("false_alarm", [1e-3, 1e-6])
@pytest.mark.parametrize("share", [Fraction(1, 2), Fraction(1, 16), Fraction(7, 8)])
@pytest.mark.parametrize("samples", [2, 20, 400])
def test_tolerance_is_the_least_that_keeps_to_the_chance(samples, share, false_alarm):
    allowed = tolerance_s(samples, 1, float(share), false_alarm=false_alarm)
    assert chance_of_error(lambda error: error > allowed, samples, share) < false_alarm
    assert chance_of_error(lambda error: error >= allowed, samples, share) >= false_alarm


def test_each_stall_adds_its_length():
    assert tolerance_s(2, 0.01, stalls=3) == pytest.approx(0.01 + 3 * STALL_S)


@pytest.mark.parametrize("share", [0, 1])
def test_certain_samples_allow_no_error(share):
    assert tolerance_s(100, 0.01, share) == 0
