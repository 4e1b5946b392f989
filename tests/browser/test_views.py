"""Each view of a run whose figures are known: see drafts.pool_run."""

import pytest
from drafts import AWAITS, BLOCKED, BUILTIN, FUNCTION, GIL, PYTHON, THREAD_NAME, Draft, pool_run
from report_page import LANES, amount, lane_y, write_html

TOP = "app.py (top level)"
WORKERS = "2 × multiprocessing pool worker"  # noqa: RUF001


def test_overview_has_the_totals_and_the_hottest_code(visit, pool_html):
    report = visit(pool_html)
    titles = ("Elapsed", "CPU time", "Cores busy", "Processes")
    assert [report.figure(title) for title in titles] == ["3.00 s", "5.00 s", "1.7", "3"]
    assert report.rows("Hottest lines")[0] == [
        "3.00 s",
        "60%",
        "",
        "app.py:8 return solver.solve(total)",
    ]
    assert report.rows("Processes")[0][::3] == ["4.00 s", f"{WORKERS} started at app.py:12"]


def test_overview_of_a_program_that_mostly_waits_says_where(visit, pool_html):
    report = visit(pool_html)
    assert report.region("Where its threads were").count() == 0
    report.choose("Processes", "main #1")
    report.region("Where its threads were").get_by_role("button", name="app.py:12").click()
    assert report.source_amounts(12) == ["2.00 s", "2.00 s"]


def test_plot_shows_the_busy_cores_at_each_time(visit, pool_html):
    report = visit(pool_html)
    plot = "Busy cores over time"
    assert report.tooltip_at(plot, 0.21, 50)[0].startswith("1.0 cores busy at 0.6")
    assert report.tooltip_at(plot, 0.8, 50)[1:] == ["Native", "2.00"]
    assert report.has_color(plot, 0.8, 40, "native")
    assert not report.has_color(plot, 0.2, 40, "python")
    assert report.has_color(plot, 0.2, 120, "python")


@pytest.mark.firefox
def test_timeline_tells_running_from_waiting_in_each_lane(visit, pool_html):
    report = visit(pool_html, "view=timeline")
    names = report.root.locator(".lane-names button > :first-child").all_inner_texts()
    assert names == ["main #1", "multiprocessing pool worker #2", "multiprocessing pool worker #3"]
    assert report.has_color(LANES, 0.2, lane_y(0), "python")
    assert report.has_color(LANES, 0.8, lane_y(0), "blocked")
    assert report.has_color(LANES, 0.8, lane_y(2), "native")
    assert report.tooltip_at(LANES, 0.8, lane_y(0))[0].startswith("Blocked at 2.4")
    assert report.tooltip_at(LANES, 0.2, lane_y(1)) == []
    report.page.mouse.click(*report.point(LANES, 0.4, lane_y(1)))
    assert (report.view, report.chosen_line) == ("Source", 7)


def test_timeline_scrolls_through_many_threads(visit, runner):
    draft = Draft()
    frames = [(draft.add(FUNCTION, draft.file(b"/app/app.py"), 1, b"spin"), 2)]
    busy = [(draft.context(frames, PYTHON), 0.1, True)]
    waiting = [(draft.context(frames, GIL), 0.1, False)]
    idle = [(draft.context(draft.worker_frames(), BLOCKED), 0.1, False)]
    draft.process(b"python\0app.py\0", 0, [busy, waiting, *[idle] * 300, busy])
    report = visit(write_html(runner, draft.save(runner.profile)), "view=timeline")
    assert report.has_color(LANES, 0.5, lane_y(1), "gil_wait")
    report.page.mouse.move(*report.point(LANES, 0.5, 100))
    report.page.mouse.wheel(0, 100_000)
    report.button("spin 100 ms").wait_for()
    report.toggle("Hide idle threads")
    assert report.root.locator(".lane-names button").count() == 3
    assert report.has_color(LANES, 0.5, lane_y(2), "python")


def test_a_lane_has_its_threads_name_and_shows_built_in_time_apart(visit, runner):
    draft = Draft()
    frames = [(draft.add(FUNCTION, draft.file(b"/app/app.py"), 1, b"spin"), 2)]
    threads = [[(draft.context(frames, activity), 1, True)] for activity in (PYTHON, BUILTIN)]
    draft.process(b"python\0app.py\0", 0, threads)
    draft.add(THREAD_NAME, 2, b"sorter")
    profile = draft.save(runner.profile)
    report = visit(write_html(runner, profile), "view=timeline")
    assert report.lanes() == {"main #1": "1.00 s", "sorter": "1.00 s"}
    assert report.has_color(LANES, 0.5, lane_y(1), "builtin")
    report = visit(write_html(runner, profile, "--thread=sorter"), "view=timeline")
    assert report.lanes() == {"main #1": "1.00 s"}
    assert 'the thread "sorter"' in report.notice


def test_dragging_over_the_timeline_narrows_every_view(visit, pool_html):
    report = visit(pool_html, "view=timeline")
    report.drag(LANES, 0.9, 0.6)
    assert amount(report.show("Overview").figure("CPU time")) == pytest.approx(1.8, abs=0.02)
    functions = report.show("Functions").functions()
    assert {name for name, (_, total) in functions.items() if total} == {
        "task app.py:6",
        "solver.core.solve solver/core.py:1",
    }
    assert report.show("Source").source_amounts(7) == ["", ""]
    assert [row[-1] for row in report.show("Labels").rows()] == ["work", "solving"]
    assert report.show("Flame graph").flame_path(0.99)[-1] == "solver.core.solve"
    report.press("Escape")
    assert report.flame_path(0.99)[-1] == "load"


def test_chosen_time_narrows_await_time(visit, runner):
    draft = pool_run()
    function = draft.add(FUNCTION, draft.file(b"/app/tasks.py"), 1, b"fetch")
    for second, line in ((0, 2), (1, 3), (2, 3)):
        values = [draft.context([(function, line)]), 10_000_000]
        draft.add(AWAITS, 1, (second + 1) * 1_000_000, values, second * 1_000_000)
    report = visit(write_html(runner, draft.save(runner.profile)), "metric=await&range=0_1500000")
    assert [row[::3] for row in report.rows("Hottest lines")] == [
        ["10.0 s", "tasks.py:2 fetch"],
        ["5.00 s", "tasks.py:3 fetch"],
    ]


def test_timeline_zooms_to_the_chosen_time(visit, pool_html):
    report = visit(pool_html, "view=timeline&range=1000000_2000000")
    report.button("Zoom to the chosen time").click()
    assert report.has_color(LANES, 0.1, lane_y(1), "python")
    assert report.has_color(LANES, 0.6, lane_y(1), "native")


def test_flame_graph_has_workers_under_the_line_that_started_them(visit, pool_html):
    report = visit(pool_html, "view=flame")
    assert report.flame_path(0.1) == ["main", TOP, "main", WORKERS, "task", "solver.core.solve"]
    assert report.flame_box(0.1, 4) == [
        *(WORKERS, "started at app.py:12", "4.00 s (80%)"),
        *("Python", "1.00 s", "25%", "Native", "3.00 s", "75%"),
    ]


@pytest.mark.parametrize(
    ("checkbox", "start", "expected"),
    [
        ("Inverted", 0, ["solver.core.solve", "task", WORKERS, "main", TOP, "main"]),
        ("By process", 3, ["multiprocessing pool worker #2", "task", "solver.core.solve"]),
        (
            "Fold library frames",
            5,
            ["multiprocessing.pool.worker", "task", "solver.core.solve", "solver.core.factor"],
        ),
    ],
)
def test_flame_graph_has_other_shapes(visit, pool_html, checkbox, start, expected):
    report = visit(pool_html, "view=flame")
    report.toggle(checkbox)
    assert report.flame_path(0.1)[start:] == expected


def test_flame_graph_counts_waiting_in_wall_time(visit, pool_html):
    report = visit(pool_html, "view=flame")
    report.choose("Metric", "Wall time")
    assert report.flame_box(0.5, 3)[2] == "7.00 s (100%), in its workers 4.00 s, self 2.00 s"
    assert "Blocked" in report.flame_box(0.5, 3)


def test_flame_graph_zooms_and_searches(visit, pool_html):
    report = visit(pool_html, "view=flame")
    report.click_flame_box(0.9, 4)
    assert report.flame_path(0.1)[-1] == "load"
    report.button("Zoom out").click()
    report.root.get_by_role("searchbox").fill("SOLVE")
    assert report.root.get_by_text("Matched").inner_text() == "Matched: 3.00 s (60%)"


def test_functions_sort_and_filter(visit, pool_html):
    report = visit(pool_html, "view=functions")
    assert list(report.functions().items())[:2] == [
        ("task app.py:6", ("4.00 s", "4.00 s")),
        ("load app.py:3", ("1.00 s", "1.00 s")),
    ]
    report.button("Total").click()
    assert list(report.functions())[1].startswith("solver.core.solve")
    report.button("Function").click()
    names = list(report.functions())
    assert names == sorted(names)
    report.button("Function").click()
    assert list(report.functions()) == names[::-1]
    report.root.get_by_role("searchbox").fill("core.py")
    assert len(report.functions()) == 1


def test_clicks_lead_from_the_flame_graph_to_callees_and_source(visit, pool_html):
    report = visit(pool_html, "view=flame")
    report.click_flame_box(0.1, 3)
    report.button("Callers and callees").click()
    assert report.rows("Callers") == [["1.00 s", f"{TOP} app.py:1"]]
    report.region("Callees").get_by_role("button", name="load").click()
    report.root.get_by_role("complementary").get_by_role("button", name="Source").click()
    assert (report.view, report.chosen_line) == ("Source", 4)


def test_source_has_a_bar_for_each_line(visit, pool_html):
    report = visit(pool_html, "view=source")
    assert report.chosen_line == 8
    assert report.source_amounts(11) == ["", "1.00 s"]
    bars = [report.source_line(line).get_by_role("img").first for line in (7, 8)]
    assert [bar.get_attribute("aria-label") for bar in bars] == ["Python 100%", "Native 100%"]
    short, long = (bar.locator("i").bounding_box()["width"] for bar in bars)
    assert long == pytest.approx(3 * short, abs=1)


def test_label_narrows_every_view_with_the_labels_inside_it(visit, pool_html):
    report = visit(pool_html, "view=labels")
    assert [row[-1] for row in report.rows()] == ["work", "solving", "loading"]
    report.button("work").click()
    assert report.show("Overview").figure("CPU time") == "4.00 s"
    report.button("work").click()
    assert report.figure("CPU time") == "5.00 s"


def test_a_role_or_a_process_narrows_every_view(visit, pool_html):
    report = visit(pool_html)
    report.choose("Processes", WORKERS)
    assert report.figure("CPU time") == "4.00 s"
    report.choose("Processes", "multiprocessing pool worker #3")
    assert report.show("Functions").functions()["task app.py:6"] == ("2.00 s", "2.00 s")


def test_options_of_the_command_hold_in_the_page(visit, runner):
    profile = pool_run().save(runner.profile)
    html = write_html(runner, profile, "--process=1", "--metric=wall", "--all-frames")
    functions = visit(html, "view=functions").functions()
    assert functions["main app.py:10"] == ("2.00 s", "3.00 s")
    assert "task app.py:6" not in functions


def test_long_run_keeps_its_totals_in_a_small_file(visit, runner):
    profile = pool_run(load_s=1000, python_s=500, native_s=3000).save(runner.profile)
    html = write_html(runner, profile)
    assert html.stat().st_size < profile.stat().st_size / 2
    report = visit(html, "view=source")
    assert [report.source_amounts(line)[0] for line in (4, 7, 8)] == ["1000 s", "1000 s", "6000 s"]
    assert report.show("Timeline").has_color(LANES, 0.8, lane_y(1), "native")


def test_stacks_can_be_searched_and_lead_to_their_lines(visit, pool_html):
    report = visit(pool_html).show("Stacks")
    stacks = report.region("Stacks")
    assert "multiprocessing pool worker" in stacks.inner_text()
    report.root.get_by_label("Search").fill("in main")
    (title,) = stacks.get_by_role("heading", level=3).all_inner_texts()
    assert "in main (process 1," in title
    stacks.get_by_role("button", name="app.py:").last.click()
    assert report.view == "Source"
