"""The pstats export, in Python's own module."""

import io
import pstats
from collections import Counter

import pytest
from recording import TIME_METRICS, US_PER_S, Totals


@pytest.mark.parametrize("metric", TIME_METRICS)
def test_totals_equal_the_json_reports(job, metric):
    totals = Totals(Counter(), Counter())
    stats = pstats.Stats(str(job.export(".pstats", f"--metric={metric}")))
    for (_file, _line, name), (_, _, own_s, inclusive_s, _callers) in stats.stats.items():
        totals.own[name] += own_s * US_PER_S
        totals.inclusive[name] += inclusive_s * US_PER_S
    job.assert_totals_match(totals, metric)


def test_callers_share_a_functions_time(job):
    stats = pstats.Stats(str(job.export(".prof")))
    ((*_, inclusive_s, callers),) = [row for key, row in stats.stats.items() if key[2] == "spin"]
    assert {"recurse", "digest", "main"} <= {name for _file, _line, name in callers}
    assert sum(numbers[3] for numbers in callers.values()) == pytest.approx(inclusive_s)


def test_module_prints_and_merges_it(job):
    path, text = str(job.export(".prof")), io.StringIO()
    stats = pstats.Stats(path, path, stream=text)
    stats.strip_dirs().sort_stats("cumulative").print_stats().print_callers().print_callees()
    assert stats.total_tt == pytest.approx(2 * job.report()["cpu_s"])
    assert "job.py" in text.getvalue()
    assert "\x1b" not in text.getvalue()
