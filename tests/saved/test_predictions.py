"""The critical path and --what-if, on saved runs whose times follow from their source."""

import json

import pytest
from saved_profiles import NAMES, printed, saved

# In crawl.py, four threads fetch 40 pages in 50 ms each. Two processes then render them in
# chunks of five and 20 ms each, but for one page that takes 0.6 s.
CRAWL = "pool-tasks"


def report_of(runner, name, *options):
    return json.loads(printed(runner, name, "--format=json", *options))


def path_seconds(report, function):
    return sum(row["seconds"] for row in report["critical_path"] if row["function"] == function)


@pytest.mark.parametrize("name", NAMES)
def test_the_path_sums_to_the_elapsed_time(runner, name):
    report = report_of(runner, name)
    total_s = sum(row["seconds"] for row in report["critical_path"])
    assert total_s == pytest.approx(report["elapsed_s"], abs=1e-5)


def test_the_path_goes_through_the_workers(runner):
    report = report_of(runner, CRAWL)
    assert path_seconds(report, "fetch") == pytest.approx(0.5, abs=0.05)
    assert path_seconds(report, "render") == pytest.approx(0.78, abs=0.05)
    assert printed(runner, CRAWL, "--view=path").count("waited in a sleep") == 2


@pytest.mark.parametrize(
    ("changes", "saving_s"),
    [
        ("workers:8", 0.25),
        ("workers:1", -1.5),
        ("cores:1", 0),
        ("fetch:2x", 0.25),
        ("crawl.py:render:2x", 0.39),
        ("workers:2 fetch:4x", 0.25),
    ],
)
def test_a_prediction_is_what_the_source_implies(runner, changes, saving_s):
    report = report_of(runner, CRAWL, *(f"--what-if={change}" for change in changes.split()))
    prediction = report["prediction"]
    assert prediction["elapsed_s"] == pytest.approx(report["elapsed_s"] - saving_s, rel=0.06)
    assert prediction["low_s"] < report["elapsed_s"] - saving_s < prediction["high_s"]


def test_more_workers_gain_nothing_under_one_lock(runner):
    text = printed(runner, "shared-lock", "--what-if=workers:8", "--what-if=cores:8")
    assert "With 8 workers instead of 3, and 8 cores instead of 2" in text
    assert "about the same as now" in text


@pytest.mark.parametrize(
    ("name", "options", "words"),
    [
        (CRAWL, "--what-if=fetsh:2x", "no function named 'fetsh'"),
        (CRAWL, "--what-if=workers:0", "from 1 to 4096"),
        (CRAWL, "--what-if=workers:2.5", "one whole N"),
        (CRAWL, "--what-if=cores:2 --what-if=cores:3", "one whole N"),
        (CRAWL, "--what-if=fetch:0x", "K of at least"),
        (CRAWL, "--what-if=fetch:2", "FUNCTION:Kx"),
        (CRAWL, "--what-if=cores:2 --process=1", "one whole run"),
        (CRAWL, "--what-if=cores:2 --format=pprof", "text and json can"),
        ("script", "--what-if=workers:2", "no pool"),
        ("version-1", "--what-if=cores:2", "record the program again"),
    ],
)
def test_a_question_without_an_answer_gets_one_line(runner, name, options, words):
    outcome = runner.run_reporter(saved(name), *options.split())
    assert (outcome.status, outcome.stdout, outcome.stderr.count("\n")) == (2, "", 1)
    assert words in outcome.stderr
