"""Links lead where they say, Back undoes them, and the page explains what it cannot show."""

import pytest
from drafts import BLOCKED, FUNCTION, PYTHON, USER, Draft, pool_run
from playwright.sync_api import expect
from report_page import LANE_HEIGHT, LANES, amount, lane_y, write_html

WORKER = "multiprocessing pool worker"
SCROLL = """(lanes, top) => new Promise(done => {
    lanes.onscroll = () => done();
    lanes.scrollTop = top;
})"""


def test_a_finding_leads_to_its_line_and_to_its_time_and_workers(visit, runner):
    profile = pool_run(load_s=4).save(runner.profile)
    (finding,) = runner.report()["findings"]
    assert (finding["kind"], finding["process_ids"]) == ("serial_phase", [1, 2, 3])
    assert [finding["since_s"], finding["until_s"]] == pytest.approx([0, 4], abs=0.01)
    report = visit(write_html(runner, profile), "process=2")
    shown = report.region("What held it back")
    assert shown.locator("p").inner_text() == finding["text"]
    assert amount(shown.locator(".cost").inner_text()) == pytest.approx(
        finding["seconds"], rel=0.01
    )
    shown.get_by_role("button").first.click()
    assert report.source_amounts(report.chosen_line) == ["4.00 s", "4.00 s"]
    report.show("Overview").button("Timeline, 0.0 s to 4.0 s").click()
    assert list(report.lanes()) == ["main #1", f"{WORKER} #2", f"{WORKER} #3"]
    assert report.root.locator(".chip").inner_text() == "0.0 s to 4.0 s"


@pytest.fixture(scope="module")
def crowd_html(module_runner):
    """A worker that ends early, one that sleeps in a task, and a hundred idle ones."""
    draft = Draft()
    task = [
        *draft.worker_frames(),
        (draft.add(FUNCTION, draft.file(b"/app/app.py"), 1, b"task"), 2),
    ]
    draft.process(b"python\0app.py\0", 0, [[(draft.context(task[2:], PYTHON), 1, True)]])
    threads = [
        [(draft.context(task, PYTHON), 0.2, True)],
        [(draft.context(task, BLOCKED), 1, False)],
        *[[(draft.context(draft.worker_frames(), BLOCKED), 1, False)]] * 100,
    ]
    for thread in threads:
        draft.process(b"python\0-c\0pass\0", 0, [thread])
    return write_html(module_runner, draft.save(module_runner.base / "crowd.profpy"))


def test_a_sleeping_task_is_not_idle_and_an_ended_process_has_no_lane(visit, crowd_html):
    report = visit(crowd_html, "view=timeline")
    assert report.has_color(LANES, 0.5, lane_y(2), "blocked")
    assert not report.has_color(LANES, 0.5, lane_y(3), "blocked")
    assert report.tooltip_at(LANES, 0.5, lane_y(3))[0].startswith("Idle")
    report.toggle("Hide idle threads")
    assert list(report.lanes()) == ["main #1", f"{WORKER} #2", f"{WORKER} #3"]
    report.toggle("Hide idle threads")
    report.drag(LANES, 0.5, 0.9)
    report.button("Zoom to the chosen time").click()
    assert list(report.lanes())[:3] == ["main #1", f"{WORKER} #3", f"{WORKER} #4"]


@pytest.mark.firefox
def test_the_timelines_place_survives_a_click_back_and_a_reload(visit, crowd_html, tab):
    report = visit(crowd_html, "view=timeline&range=200000_800000")
    tab.locator(".virtual").evaluate(SCROLL, 50 * LANE_HEIGHT)
    tab.mouse.click(*report.point(LANES, 0.5, lane_y(1)))
    assert report.view == "Source"
    expect(tab.locator(".chip")).to_have_text("0.20 s to 0.80 s")
    for return_to_timeline in (tab.go_back, tab.reload):
        return_to_timeline()
        expect(tab.locator(".lane-names button").first).to_contain_text("#51")


def test_back_undoes_a_link_with_its_metric_and_a_change_of_theme(visit, pool_html, tab):
    report = visit(pool_html, "process=1")
    report.button("Switch between light and dark").click()
    report.region("Where its threads were").get_by_role("button", name="app.py:12").click()
    tab.go_back()
    expect(tab.get_by_role("combobox", name="Metric")).to_have_value("cpu")
    expect(tab.locator("html")).to_have_attribute("data-theme", "dark")
    tab.go_back()
    expect(tab.locator("html")).to_have_attribute("data-theme", "")
    assert report.figure("Processes") == "1"


def test_a_link_that_does_not_fit_is_explained(visit, pool_html):
    state = "view=no&metric=constructor&process=139&label=gone&range=9000000_9500000&span=9_1"
    report = visit(pool_html, f"{state}&zoom=99_-7&function=99&find=98&file=99&sort=toString")
    for words in ('process "139"', 'label "gone"', "time from 9.00 s to 9.50 s", "function 98"):
        assert words in report.notice
    assert report.figure("CPU time") == "5.00 s"
    assert report.show("Flame graph").status.split() == [
        "All",
        "5.00",
        "s",
        "(100%)",
        "Python",
        "Native",
    ]
    assert "task app.py:6" in report.show("Functions").functions()
    assert report.notice == ""


def test_a_page_says_what_the_command_left_out(visit, runner):
    options = ("--label=work", "--process=2", "--since=2")
    report = visit(write_html(runner, pool_run().save(runner.profile), *options))
    assert report.notice == (
        f'This file holds only {WORKER} #2 (--process), the label "work" (--label), '
        "and the time from 2.00 s to 3.00 s."
    )
    assert report.tooltip_at("Busy cores over time", 0.5, 50)[0].startswith("1.0 cores busy at 2.")


def test_a_page_of_one_function_says_so_and_has_its_figures(visit, runner):
    report = visit(write_html(runner, pool_run().save(runner.profile), "--focus=solve"))
    assert report.notice == 'This file holds only what ran inside "solve" (--focus).'
    figures = [report.figure(title) for title in ("Active", "CPU time", "Processes")]
    assert figures == ["1.50 s", "3.00 s", "2"]


def test_source_needs_no_focus_keeps_lines_unfolded_and_shows_callees(visit, runner):
    lines = [
        b"def main():",
        b"    solve(" + b"argument, " * 40 + b")",
        *[b""] * 97,
        b"def solve():",
    ]
    draft = Draft()
    file = draft.file(b"/app/app.py", USER, b"\n".join([*lines, b"    work()"]))
    frames = [
        (draft.add(FUNCTION, file, 1, b"main"), 2),
        (draft.add(FUNCTION, file, 100, b"solve"), 101),
    ]
    draft.process(b"python\0app.py\0", 0, [[(draft.context(frames, PYTHON), 1, True)]])
    report = visit(write_html(runner, draft.save(runner.profile))).show("Source")
    report.press("p")
    assert report.chosen_line == 2
    arrow, code = (
        report.button("→ solve").bounding_box(),
        report.source_line(2).locator("code").bounding_box(),
    )
    assert arrow["x"] - code["x"] < 50
    report.button("Show 74 lines").click()
    report.source_line(20).locator(".line-number").click()
    assert report.source_line(60).count() == 1
    report.press("n")
    assert report.chosen_line == 101
