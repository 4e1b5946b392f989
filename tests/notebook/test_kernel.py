"""The magic and load() in a notebook, with the profpython kernel and with a stock one."""

import json
import os
import sys
from html.parser import HTMLParser

import pytest
from harness import INTERVAL_S, PROGRAMS, STALL_S, STOCK, Report, program
from kernels import running_kernel
from tolerance import assert_within, stretch_tolerance_s

REGISTER = ("--prof-off", "-m", "profpython.jupyter")
# The kernel, two workers of joblib and one of the pool. The first sample that each takes in a cell
# may reach back before the cell.
WORKING_PROCESSES = 4
DEFINITIONS = """
import multiprocessing, time
from joblib import Parallel, delayed
from _truth import burn, hot_spot, spin

def earlier(seconds):
    spin(seconds)

def in_joblib(seconds):
    burn(seconds)  # a line of an earlier cell

pool = multiprocessing.get_context("spawn").Pool(1)
pool.apply(spin, (0.2,))
Parallel(2)(delayed(earlier)(0.1) for _ in range(4))
earlier(0.2)
"""
WORK = """
def in_kernel():
    burn(0.3)

in_kernel()
Parallel(2)(delayed(in_joblib)(0.15) for _ in range(2))
pool.apply(hot_spot, (0.3,))
"""


def framed_page(markup):
    frames = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: frames.append((tag, dict(attributes)))
    parser.feed(markup)
    ((tag, attributes),) = frames
    assert tag == "iframe"
    assert "allow-same-origin" not in attributes["sandbox"]
    return attributes["srcdoc"]


@pytest.fixture(scope="module", params=["profpython", "stock"])
def run_cell(module_runner, request):
    prefix = module_runner.base / "jupyter"
    kernels, variables = prefix / "share/jupyter/kernels", {}
    if request.param == "profpython":
        module_runner.run([module_runner.launcher, *REGISTER, f"--prefix={prefix}"]).succeeded()
    else:
        argv = [STOCK, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
        (kernels / "stock").mkdir(parents=True)
        (kernels / "stock/kernel.json").write_text(json.dumps({"argv": argv, "language": "python"}))
        variables["PYTHONPATH"] = f"{PROGRAMS}{os.pathsep}{module_runner.build.site_packages}"
    with running_kernel(module_runner, kernels, request.param, **variables) as run:
        assert run("%load_ext profpython").status == "ok"
        assert run(DEFINITIONS).status == "ok"
        yield run


def profile_work(run_cell, runner):
    runner.truth_log.write_text("")
    return Report(json.loads(run_cell(f"%%profpython --format=json{WORK}").printed))


@pytest.mark.accuracy
def test_a_cell_has_no_time_from_before_it(run_cell, module_runner):
    report = profile_work(run_cell, module_runner)
    assert report.seconds("earlier") <= WORKING_PROCESSES * INTERVAL_S
    allowed_s = stretch_tolerance_s(2 * WORKING_PROCESSES)
    assert_within(report["cpu_s"], module_runner.truth().total(), allowed_s, "the cell's CPU time")


def test_a_cell_has_its_own_work_and_that_of_workers_that_were_running(
    run_cell, module_runner, work
):
    report, truth = profile_work(run_cell, module_runner), module_runner.truth()
    assert set(truth) == {"in_kernel", "in_joblib", "hot_spot"}
    for name, seconds in truth.items():
        work.assert_matches(report.seconds(name), seconds, 2 if name == "in_joblib" else 1, name)
    assert report.seconds("earlier") <= WORKING_PROCESSES * INTERVAL_S + STALL_S
    assert report["complete"]
    (function,) = [row for row in report["functions"] if row["name"] == "in_kernel"]
    assert function["line"] == 2, "the magic is the cell's first line"


def test_the_report_is_inline_with_the_source_of_cells(run_cell):
    cell = run_cell(
        "%%profpython\ntotal = sum(i * i for i in range(5_000_000))  # </iframe>\"'\n"
        "in_joblib(0.3)\ntotal > 0"
    )
    assert cell.value == "True"
    page = framed_page(cell.displays[0]["text/html"])
    assert page.lower().startswith("<!doctype html>")
    for shown in (page, cell.displays[0]["text/plain"]):
        assert "total = sum(i * i" in shown
    assert "a line of an earlier cell" in page
    assert run_cell("total > 0").value == "True"


def test_a_cell_that_fails_still_has_its_report(run_cell):
    cell = run_cell("%%profpython\nearlier(0.2)\nraise KeyError")
    assert cell.error == "KeyError"
    assert "spin" in cell.displays[0]["text/plain"]


def test_a_wrong_option_is_refused_before_the_cell_runs(run_cell):
    cell = run_cell("%%profpython --metric=speed\nprint('it ran')")
    assert cell.error == "UsageError"
    assert "--metric" in cell.printed
    assert "it ran" not in cell.printed


def test_a_loaded_profile_suits_pandas_and_displays_as_the_report(run_cell, runner):
    report = runner.record(program("one_hot_spot"))
    cell = run_cell(
        f"import pandas, profpython\nprofile = profpython.load({str(runner.profile)!r})\n"
        "functions = pandas.DataFrame(profile.functions).set_index('name')\n"
        "print(functions.total_cpu_s['hot_spot'], len(pandas.DataFrame(profile.processes).pid),\n"
        "      pandas.DataFrame(profile.lines).cpu_s.dtype)\n"
        "profile"
    )
    assert cell.printed.split() == [str(report.seconds("hot_spot")), "1", "float64"]
    assert "hot_spot" in framed_page(cell.displays[0]["text/html"])


def test_the_kernel_takes_the_launchers_options_and_refuses_wrong_ones(runner):
    command = [runner.launcher, *REGISTER, "--name=fast"]
    home = {"JUPYTER_DATA_DIR": runner.base}
    wrong = runner.run([*command, "--prof-rate=0"], env=home)
    assert wrong.status == 2
    assert "--prof-rate" in wrong.stderr
    assert not (runner.base / "kernels").exists()

    runner.run([*command, "--prof-rate=200"], env=home).succeeded()
    kernel = json.loads((runner.base / "kernels/fast/kernel.json").read_text())
    assert "--prof-rate=200" in kernel["argv"]
    assert f"--prof-python={sys.prefix}/bin/python" in kernel["argv"]
