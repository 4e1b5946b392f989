"""--diff and --fail-over on real runs. tests/unit/comparing has the rules of matching."""

import re

import pytest
from harness import is_close
from test_report_command import SAVED, assert_refused

PROGRAM = """
import time

def steady():
    end = time.thread_time() + 0.1
    while time.thread_time() < end:
        sum(range(9999))

def changing():
    global held
    end = time.thread_time() + {seconds}
    held = bytearray(b"x") * {size}
    while time.thread_time() < end:
        sum(range(9999))

steady()
changing()
"""


@pytest.fixture(scope="module")
def versions(module_runner):
    """The second is slower and larger, and has moved in its file and to another folder."""
    runner = module_runner
    for name, path, padding, seconds, size in [
        ("old", "v1/app.py", "", 0.1, 20_000_000),
        ("new", "v2/src/app.py", "\n" * 30, 0.5, 60_000_000),
    ]:
        script = runner.folder / path
        script.parent.mkdir(parents=True)
        script.write_text(padding + PROGRAM.format(seconds=seconds, size=size))
        runner.profiled("--prof-memory", script).succeeded()
        runner.final_report()
        runner.profile.rename(runner.folder / name)
    return runner


def test_function_that_grew_comes_first_although_it_has_moved(versions):
    text = versions.run_reporter("new", "--diff=old").succeeded().stdout
    first = text.partition("Functions, CPU time\n")[2].splitlines()[0]
    assert re.match(r" *\+\S+ m?s +\+\d+% .* changing +\S*app.py:39$", first), text


@pytest.mark.parametrize(("metric", "growth"), [("cpu", 0.4), ("live", 40_000_000)])
def test_json_has_the_growth_of_each_function(versions, metric, growth):
    options = ["--diff=old", "--format=json", f"--metric={metric}"]
    rows = versions.run_reporter("new", *options).json()["functions"]
    (row,) = [row for row in rows if row["name"] == "changing"]
    assert (row["base"]["line"], row["current"]["line"]) == (9, 39)
    assert is_close(row["current"]["self"] - row["base"]["self"], growth, relative=0.25)


@pytest.mark.parametrize("metric", ["cpu", "peak"])
def test_status_says_whether_the_total_grew_past_the_limit(versions, metric):
    def compare(current, base, *options):
        return versions.run_reporter(current, f"--diff={base}", f"--metric={metric}", *options)

    percent = compare("new", "old", "--format=json").json()["growth_percent"]
    over = compare("new", "old", f"--fail-over={percent - 0.01:.3f}")
    assert (over.status, over.stdout) == (1, compare("new", "old").succeeded().stdout)
    assert "over the limit" in over.stderr
    assert compare("new", "old", f"--fail-over={percent + 0.01:.3f}%").status == 0
    assert compare("old", "new", "--fail-over=0").status == 0
    assert compare("new", "new", "--fail-over=0").status == 0


def test_base_must_have_the_metric(versions):
    outcome = versions.run_reporter("new", f"--diff={SAVED}", "--metric=peak", "--fail-over=5")
    assert_refused(outcome, "the base has none")
