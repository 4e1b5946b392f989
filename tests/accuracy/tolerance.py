"""How far a sampled figure may be from the truth by chance alone.

The kernel's clocks give each thread's total exactly, and samples share it out. Each sample that
could have landed inside or outside the code in question is a toss of a coin, so the error of that
code's figure follows the binomial distribution.
"""

import math

from harness import INTERVAL_S, STALL_S

# The chance that one comparison fails although the profiler is right. A hundred comparisons
# together stay under 1 in 10,000.
FALSE_ALARM = 1e-6
# The most CPU time between two samples at the default rate, since timers fire at ticks.
SAMPLE_GAP_S = 1.5 * INTERVAL_S


def tolerance_s(samples, sample_s, share=0.5, stalls=0, false_alarm=FALSE_ALARM):
    """The error, in seconds, that a right profiler exceeds with a chance under `false_alarm`.

    `samples` are those that could go either way, and each stands for `sample_s`. Where the code
    runs in bursts shorter than that, these are all of the thread's samples, and `share` is the
    code's true share of them. Where it runs in long stretches, they are one for each start and
    each end of a stretch, and `share` is left as it is. `stalls` is the number of the host's
    stalls that may all count against the figure.
    """
    samples = math.ceil(samples)
    expected = samples * share
    chance = 0.0
    for hits in sorted(range(samples + 1), key=lambda hits: -abs(hits - expected)):
        chance += _chance_of(hits, samples, share)
        if chance >= false_alarm:
            break
    return abs(hits - expected) * sample_s + stalls * STALL_S


def stretch_tolerance_s(stretches, gap_s=SAMPLE_GAP_S, stalls=0):
    """The tolerance for code that runs or waits in stretches longer than the gap between samples.

    Each start and each end may move by half a gap. A thread's first and last sample also take what
    comes before and after them, which counts as one more stretch.
    """
    return tolerance_s(2 * (stretches + 1), gap_s, stalls=stalls)


def poll_gap_s(waited_s):
    """The most time between two polls of a thread that has waited in one place for so long."""
    return max(5 * INTERVAL_S, waited_s / 10)


def _chance_of(hits, samples, share):
    if share in (0, 1):
        return float(hits == samples * share)
    ways = math.lgamma(samples + 1) - math.lgamma(hits + 1) - math.lgamma(samples - hits + 1)
    return math.exp(ways + hits * math.log(share) + (samples - hits) * math.log1p(-share))


def assert_within(measured_s, truth_s, allowed_s, what="the figure"):
    assert abs(measured_s - truth_s) <= allowed_s, (
        f"{what} is {measured_s:.3f} s, and the truth {truth_s:.3f} s ± {allowed_s:.3f} s"
    )
