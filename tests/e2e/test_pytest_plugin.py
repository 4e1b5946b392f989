"""A test suite under profpython, with nothing installed."""

import sys
from itertools import takewhile

import pytest
from harness import PROGRAMS, line_of

SUITE = PROGRAMS / "suite"
PYTEST = ("-m", "pytest", "-c", "/dev/null", f"--rootdir={SUITE}", "--noconftest", "-q")
OPTIONS = ("-p", "no:cacheprovider", "-W", "error", SUITE / "check_sample.py")
ENVIRONMENT = {"PYTHONPATH": PROGRAMS, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": 1}
QUERY = "check_sample.py::test_query"
NAP = "check_sample.py::test_nap"


@pytest.mark.parametrize("workers", [(), ("-p", "xdist.plugin", "-n", "1")], ids=["alone", "xdist"])
def test_each_part_of_a_suite_has_its_label(runner, work, workers):
    runner.profiled(*PYTEST, *OPTIONS, *workers, "-k", "not nap", env=ENVIRONMENT).succeeded()
    truth = runner.truth()
    before = takewhile(lambda entry: entry[0] != "test_query", runner.truth_entries())
    set_up = sum(used for name, used, _pid in before if name == "database")
    held = ["database", "test_query", "hot_spot"]
    held += ["in_thread"] if getattr(sys.flags, "thread_inherit_context", False) else []
    expected = {
        "pytest collection": {"on_import": truth["on_import"]},
        QUERY: {"test_query": truth["test_query"]},
        f"{QUERY} (setup)": {"database": set_up},
        f"{QUERY} (teardown)": {"database": truth["database"] - set_up},
        "fixture database": {"database": truth["database"]},
        "check_sample.py::test_child[a b]": {"hot_spot": truth["hot_spot"]},
        "check_sample.py::test_thread": {"in_thread": truth["in_thread"]},
        "held": {name: truth[name] for name in held},
    }
    for label, seconds in expected.items():
        report = runner.label_report(label)
        for function in truth:
            pieces = 2 if function == "database" else 1
            measured_s, used_s = report.seconds(function), seconds.get(function, 0)
            work.assert_matches(measured_s, used_s, pieces, f"{function} under {label}")


def test_the_summary_names_a_slow_test_with_its_line(runner):
    outcome = runner.profiled(*PYTEST, *OPTIONS, "-k", "nap", env=ENVIRONMENT, quiet=False)
    _, _, listing = outcome.succeeded().stderr.partition("Slowest tests")
    listing, _, _ = listing.partition("\n\n")
    assert NAP in listing
    assert f"check_sample.py:{line_of(SUITE / 'check_sample.py', 'time.sleep')}" in listing


def test_the_plugin_can_be_turned_off(runner, work):
    report = runner.record(
        *PYTEST, *OPTIONS, "-k", "thread", "-p", "no:profpython", env=ENVIRONMENT
    )
    work.assert_recorded()
    assert report["labels"] == []


def test_under_stock_python_the_plugin_does_nothing(runner):
    (runner.folder / "test_it.py").write_text(
        "def test_it(pytestconfig):\n"
        "    assert pytestconfig.pluginmanager.has_plugin('profpython.pytest_plugin')\n"
        "    assert not pytestconfig.pluginmanager.has_plugin('profpython')\n"
    )
    environment = {**ENVIRONMENT, "PYTHONPATH": runner.build.site_packages}
    outcome = runner.stock("-m", "pytest", "-p", "profpython.pytest_plugin", env=environment)
    assert outcome.status == 0, outcome.stdout
