"""The page of a real run shows the figures of its JSON report, and its source as it was written."""

import codecs
from pathlib import Path

import pytest
from harness import line_of
from report_page import amount, write_html

JOB = Path(__file__).parent / "programs/mixed_job.py"
# The page shows three digits, or whole milliseconds.
ROUNDING = {"rel": 0.006, "abs": 0.0006}

LINES = [
    "import time",
    "def caf\xe9():",
    "\twhile time.process_time() < 0.3:  # d\xe9j\xe0 vu </script>",
    '\t\tsum(range(len("""cr\xe8me',
    '\t\tif # br\xfbl\xe9e""")))',
    "caf\xe9()",
]


@pytest.fixture(scope="module")
def job(module_runner):
    module_runner.record_until(
        lambda report: report.line_seconds(JOB, "# awaits", "total_await_s"),
        "the await",
        *("--prof-memory", "--prof-native", JOB),
    )
    return module_runner.final_report(), write_html(module_runner, module_runner.profile)


def test_totals_equal_those_of_the_json_report(visit, job):
    expected, html = job
    report = visit(html, "allFrames=true")
    assert amount(report.figure("CPU time")) == pytest.approx(expected["cpu_s"], **ROUNDING)
    assert amount(report.figure("Elapsed")) == pytest.approx(expected["elapsed_s"], **ROUNDING)
    report.show("Functions").root.get_by_role("searchbox").fill(JOB.name)
    for metric, field in (("CPU time", "total_cpu_s"), ("Wall time", "total_wall_s")):
        report.choose("Metric", metric)
        totals = {name.split()[0]: total for name, (_, total) in report.functions().items()}
        for name in ("work", "burn", "count"):
            assert amount(totals[name]) == pytest.approx(expected.seconds(name, field), **ROUNDING)


def test_source_has_await_time_and_memory_beside_cpu_time(visit, job):
    expected, html = job
    report = visit(html, "view=source")
    titles = report.region("Source").get_by_role("columnheader").all_inner_texts()
    for marker, title, field in (
        ("# awaits", "Await", "total_await_s"),
        ("# holds", "At peak", "peak_bytes"),
    ):
        shown = report.source_amounts(line_of(JOB, marker))[titles.index(title)]
        assert amount(shown) == pytest.approx(expected.line_seconds(JOB, marker, field), **ROUNDING)


def test_flame_graph_has_native_frames_and_chains_of_coroutines(visit, job, module_runner):
    stacks = module_runner.run_reporter(module_runner.profile, "--format=collapsed").stdout
    zlib_us = sum(int(row.split()[-1]) for row in stacks.splitlines() if "libz.so" in row)
    assert zlib_us > 0
    report = visit(job[1], "view=flame")
    report.root.get_by_role("searchbox").fill("libz.so")
    matched = report.root.get_by_text("Matched").inner_text().split(": ")[1]
    assert amount(matched) == pytest.approx(zlib_us / 1e6, **ROUNDING)
    report.choose("Metric", "Await time")
    path = report.flame_path(0.5)
    assert path[path.index("rest_together") + 1] == "rest"


def test_memory_view_shows_the_worker_and_leads_to_the_peak(visit, job):
    report = visit(job[1], "view=memory")
    peak, name = report.rows("Processes")[0]
    assert amount(peak) == pytest.approx(220e6, rel=0.15)
    assert not name.startswith("main")
    assert report.rows("Memory at the peak")[0][-1].endswith("# holds")
    report.region("Memory at the peak").get_by_role("button", name="Flame graph").click()
    assert report.flame_path(0.5)[3] == "work"
    assert amount(report.flame_box(0.5, 4)[2]) == pytest.approx(200e6, rel=0.1)


@pytest.mark.parametrize(
    ("start", "encoding", "line_end"),
    [
        (b"#", "utf-8", "\r\n"),
        (codecs.BOM_UTF8 + b"#", "utf-8", "\n"),
        (b"# -*- coding: latin-1 -*-", "latin-1", "\n"),
    ],
    ids=["crlf", "bom", "latin-1"],
)
def test_source_reads_as_it_was_written(visit, runner, start, encoding, line_end):
    script = runner.folder / "saved.py"
    script.write_bytes(start + line_end.join(["", *LINES]).encode(encoding))
    runner.profiled(script).succeeded()
    report = visit(write_html(runner, runner.profile), "view=source")
    first_line = start.decode("utf-8-sig")
    assert report.region("Source").locator("code").all_inner_texts() == [first_line, *LINES]
    assert report.source_line(6).locator(".string").all_inner_texts() == [LINES[4][:-3]]
