"""--diff and --fail-over on real runs. tests/unit/comparing has the rules of matching.

The second run is slower and larger, and its program has moved in its file and to another folder.
"""

import re

import pytest
from saved_profiles import saved
from test_report_command import SAVED, assert_refused

OLD, NEW = saved("growing-before"), saved("growing-after")


def test_function_that_grew_comes_first_although_it_has_moved(runner):
    text = runner.run_reporter(NEW, f"--diff={OLD}").succeeded().stdout
    first = text.partition("Functions, CPU time\n")[2].splitlines()[0]
    assert re.match(r" *\+\S+ m?s +\+\d+% .* changing +\S*app.py:43$", first), text


@pytest.mark.parametrize(
    ("metric", "field", "growth"), [("cpu", "self_cpu_s", 0.4), ("live", "live_bytes", 40_000_000)]
)
def test_json_has_the_growth_of_each_function(runner, metric, field, growth):
    options = [f"--diff={OLD}", "--format=json", f"--metric={metric}"]
    rows = runner.run_reporter(NEW, *options).json()["functions"]
    (row,) = [row for row in rows if row["name"] == "changing"]
    assert (row["base"]["line"], row["current"]["line"]) == (13, 43)
    amounts = [runner.report(path).seconds("changing", field) for path in (OLD, NEW)]
    assert [row["base"]["self"], row["current"]["self"]] == amounts
    assert amounts[1] - amounts[0] == pytest.approx(growth, rel=0.1)


@pytest.mark.parametrize("metric", ["cpu", "peak"])
def test_status_says_whether_the_total_grew_past_the_limit(runner, metric):
    def compare(current, base, *options):
        return runner.run_reporter(current, f"--diff={base}", f"--metric={metric}", *options)

    percent = compare(NEW, OLD, "--format=json").json()["growth_percent"]
    over = compare(NEW, OLD, f"--fail-over={percent - 0.01:.3f}")
    assert (over.status, over.stdout) == (1, compare(NEW, OLD).succeeded().stdout)
    assert "over the limit" in over.stderr
    assert compare(NEW, OLD, f"--fail-over={percent + 0.01:.3f}%").status == 0
    assert compare(OLD, NEW, "--fail-over=0").status == 0
    assert compare(NEW, NEW, "--fail-over=0").status == 0


def test_base_must_have_the_metric(runner):
    outcome = runner.run_reporter(NEW, f"--diff={SAVED}", "--metric=peak", "--fail-over=5")
    assert_refused(outcome, "the base has none")
