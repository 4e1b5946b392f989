"""Figures that are easy to get wrong, in runs where the right ones are known."""

import signal

import pytest
from drafts import (
    APP,
    BLOCKED,
    CORES,
    EVENT,
    FUNCTION,
    HELD_PEAK,
    HOLDINGS,
    KILLED,
    OWN_PEAK,
    PAUSED,
    PYTHON,
    RESIDENT,
    RESUMED,
    US_PER_S,
    USER,
    Draft,
    pool_run,
)
from report_page import LANES, write_html

MB = 1_000_000
SPAWN = b"from multiprocessing.spawn import spawn_main; spawn_main()\0"
PLOT = "Busy cores over time"


def app_frames(draft, name, line):
    return [(draft.add(FUNCTION, draft.file(b"/app/app.py", USER, APP), line - 1, name), line)]


def read_figures(report, *titles):
    return [report.figure(title) for title in titles]


def test_totals_follow_the_chosen_time_label_and_process(visit, runner):
    draft = pool_run()
    draft.add(RESIDENT, 0, 19 * MB, [1, 19 * MB])
    draft.add(RESIDENT, US_PER_S, 319 * MB, [2, 200 * MB, 3, 100 * MB])
    report = visit(write_html(runner, draft.save(runner.profile)), "view=timeline")
    report.drag(LANES, 0.05, 0.3)
    assert list(report.lanes().values())[1:] == ["0", "0"]
    titles = ("Cores busy", "Processes", "Peak memory")
    assert read_figures(report.show("Overview"), *titles) == ["1.0", "1", "19 MB"]
    report.press("Escape")
    report.choose("Processes", "multiprocessing pool worker #3")
    assert read_figures(report, "Elapsed", *titles) == ["2.00 s", "1.0", "1", "100 MB"]
    report.choose("Processes", "All processes")
    for label, expected in (
        ("loading", ["1.00 s", "1.0", "1", "19 MB"]),
        ("solving", ["1.50 s", "2.0", "2", "319 MB"]),
    ):
        report.show("Labels").button(label).click()
        assert read_figures(report.show("Overview"), "Active", *titles) == expected


def test_cores_busy_leaves_out_paused_time(visit, runner):
    draft = Draft()
    draft.add(EVENT, PAUSED, US_PER_S)
    draft.add(EVENT, RESUMED, 3 * US_PER_S)
    busy = draft.context(app_frames(draft, b"task", 7), PYTHON)
    draft.process(b"python\0app.py\0", 0, [[(busy, 4, True)]])
    html = write_html(runner, draft.save(runner.profile))
    assert read_figures(visit(html), "Paused", "Cores busy") == ["2.00 s", "1.0"]
    report = visit(html, "range=500000_2000000&process=1")
    assert read_figures(report, "Paused", "CPU time", "Cores busy") == ["1.00 s", "500 ms", "1.0"]
    assert "1.0 cores busy" in runner.run_reporter(runner.profile, "--process=1").stdout


def test_labels_nest_with_the_wall_and_cpu_time_of_the_text(visit, runner):
    draft = Draft()
    frames = app_frames(draft, b"task", 7)
    sleeping = draft.context(frames, BLOCKED, draft.label(b"waits"))
    working = draft.context(frames, PYTHON, draft.label(b"build"))
    calling = draft.context(frames, BLOCKED, draft.label(b"build", b"compile"))
    stretches = [(working, 1, True), (calling, 2, False), (sleeping, 5, False)]
    draft.process(b"python\0app.py\0", 0, [stretches])
    draft.command(b"cc\0", 1, 2, calling)
    report = visit(write_html(runner, draft.save(runner.profile)), "view=labels")
    assert [row[::2] for row in report.rows()] == [
        ["5.00 s", "0", "waits"],
        ["3.00 s", "3.00 s", "build"],
        ["2.00 s", "2.00 s", "compile"],
    ]
    text = runner.run_reporter(runner.profile, "--view=labels").stdout
    assert "3.00 s  3.00 s  build" in text
    assert report.root.locator("[aria-level='2'] .link").all_inner_texts() == ["compile"]
    report.button("compile").click()
    assert report.show("Overview").rows("Processes")[0][::3] == [
        "2.00 s",
        "cc not profiled, started at app.py:7",
    ]


def test_only_the_killed_workers_are_named_each_with_its_signal(visit, runner):
    draft = Draft()
    busy = [[(draft.context([*draft.worker_frames(), *app_frames(draft, b"task", 7)]), 1, True)]]
    draft.process(b"python\0app.py\0", 0, [])
    for death in (signal.SIGTERM, signal.SIGKILL, signal.SIGTERM, signal.SIGSEGV):
        draft.add(EVENT, KILLED, 0, draft.process(b"python\0-c\0" + SPAWN, 0, busy), 0, 0, death)
    report = visit(write_html(runner, draft.save(runner.profile)))
    deaths = report.region("Processes").locator(".aside").all_inner_texts()
    assert deaths == ["#3 killed by SIGKILL", "#5 killed by SIGSEGV"]
    text = runner.run_reporter(runner.profile, "--view=processes", env={"COLUMNS": 200}).stdout
    assert "was killed by SIGKILL. Process 5 was killed by SIGSEGV." in text
    assert "SIGTERM" not in text
    red = report.show("Timeline").root.locator(".lane-names .grew").all_inner_texts()
    assert [name[-2:] for name in red] == ["#3", "#5"]
    report.show("Overview").button("#5").click()
    assert list(report.lanes()) == ["multiprocessing pool worker #5"]


def test_a_warning_links_to_the_process_that_it_names(visit, runner):
    draft = Draft()
    busy = [[(draft.context(app_frames(draft, b"task", 7)), 1, True)]]
    draft.process(b"python\0app.py\0", 0, busy)
    draft.add(EVENT, KILLED, 0, draft.process(b"python\0tool.py\0", 0, busy), 0, 0, signal.SIGKILL)
    report = visit(write_html(runner, draft.save(runner.profile)))
    report.button("Process 2").click()
    assert [name[-2:] for name in report.lanes()] == ["#2"]


def test_find_in_the_flame_graph_picks_only_that_function(visit, runner):
    draft = Draft()
    stretches = [
        (draft.context(app_frames(draft, name, line), PYTHON), seconds, True)
        for name, line, seconds in ((b"run_all", 4, 3), (b"run", 7, 2), (b"run", 12, 1))
    ]
    draft.process(b"python\0app.py\0", 0, [stretches])
    report = visit(write_html(runner, draft.save(runner.profile)), "view=functions")
    report.button("run").click()
    report.button("Find in the flame graph").click()
    assert report.root.get_by_text("Matched").inner_text() == "Matched: 2.00 s (33%)"


def test_functions_and_the_flame_graph_both_say_what_is_in_workers(visit, pool_html):
    report = visit(pool_html, "view=functions&search=main")
    assert report.rows()[0][3:] == ["1.00 s", "20%", "", "5.00 s 100%", "main app.py:10"]
    report.button("Find in the flame graph").click()
    matched = report.root.get_by_text("Matched").inner_text()
    assert matched == "Matched: 1.00 s (20%), with workers 5.00 s (100%)"
    assert report.flame_box(0.5, 3)[2] == "5.00 s (100%), in its workers 4.00 s"


def test_a_chosen_worker_shows_what_it_held_at_its_own_peak(visit, runner):
    draft = pool_run()
    draft.add(HELD_PEAK, 0, 500 * MB)
    load, task = (draft.context(app_frames(draft, *site)) for site in ((b"load", 4), (b"task", 7)))
    draft.add(HOLDINGS, 1, 0, [1, load, 0, 500 * MB, 500 * MB, 0])
    draft.add(HOLDINGS, 2, 0, [1, task, 0, 400 * MB, 0, 0])
    draft.add(OWN_PEAK, 2, [1, 300 * MB])
    report = visit(write_html(runner, draft.save(runner.profile)), "view=memory")
    assert [row[0] for row in report.rows("Memory at the peak")] == ["500 MB"]
    report.choose("Processes", "multiprocessing pool worker #2")
    assert [row[0] for row in report.rows("Memory at its own peak")] == ["300 MB"]
    text = runner.run_reporter(runner.profile, "--process=2", "--metric=peak").stdout
    assert "300 MB" in text


def test_busy_cores_never_exceed_those_that_there_were(visit, runner):
    """Four threads are sampled as running in one half of a second, on two cores."""
    draft = Draft()
    frames = app_frames(draft, b"task", 7)
    thread = [
        (draft.context(frames, BLOCKED), 0.5, False),
        (draft.context(frames, PYTHON), 0.5, True),
    ]
    draft.add(CORES, draft.process(b"python\0app.py\0", 0, [thread] * 4), b"\x03")
    report = visit(write_html(runner, draft.save(runner.profile)))
    cores = [float(report.tooltip_at(PLOT, share, 50)[0].split()[0]) for share in (0.1, 0.6, 0.9)]
    assert cores == pytest.approx([2, 2, 2])
