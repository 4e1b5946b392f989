"""What holds for the whole page: its URL, keys, themes and frames, and text that stays text."""

import runpy
from pathlib import Path

import pytest
from drafts import FUNCTION, PYTHON, Draft, pool_run
from playwright.sync_api import expect
from report_page import ReportPage, write_html

NOTEBOOK = Path(__file__).parents[2] / "python/profpython/_notebook.py"
MARKUP = "</script><!--<img src=x onerror=console.log(1)>@PAYLOAD@"


def visit_every_view(report):
    views = report.root.get_by_role("navigation", name="Views").get_by_role("button")
    return {
        view: report.show(view).root.locator("body").inner_text()
        for view in views.all_inner_texts()
    }


def test_url_holds_the_state_and_back_undoes_a_step(visit, pool_html, tab):
    report = visit(pool_html).show("Flame graph")
    report.choose("Metric", "Wall time")
    report.drag("Busy cores over time", 0.1, 0.7)
    report.toggle("By process")
    report.click_flame_box(0.05, 4)
    status = report.status
    assert status.startswith("multiprocessing pool worker #2")
    tab.reload()
    assert ReportPage(tab).status == status
    tab.go_back()
    expect(tab.get_by_role("status")).to_contain_text("All")
    expect(tab.get_by_label("By process")).to_be_checked()


def test_keyboard_reaches_a_line_of_source(visit, pool_html):
    report = visit(pool_html)
    report.press("3")
    while not report.area("Flame graph").evaluate("area => area === document.activeElement"):
        report.press("Tab")
    report.press(*["ArrowDown"] * 4, "ArrowRight")
    assert report.status.startswith("load")
    report.press("Enter")
    assert report.flame_path(0.1)[-1] == "load"
    report.press("s")
    assert (report.view, report.chosen_line) == ("Source", 4)
    report.press("n")
    assert report.chosen_line == 7


def test_keyboard_chooses_a_time_and_a_function(visit, pool_html):
    report = visit(pool_html)
    report.area("Busy cores over time").focus()
    report.press("ArrowRight", "Shift+ArrowRight", *["ArrowRight"] * 10)
    assert (report.figure("Chosen time"), report.figure("CPU time")) == ("300 ms", "600 ms")
    report.press("Escape", "/", *"app.py", "Enter", "Tab", "Tab", "Tab", "Tab", "Tab", "ArrowDown")
    assert report.root.get_by_role("complementary").locator("h2").inner_text() == "load"


@pytest.mark.chromium_only
def test_theme_follows_the_system_until_it_is_switched(visit, pool_html, tab, request):
    request.addfinalizer(lambda: tab.emulate_media(color_scheme="light"))
    report = visit(pool_html, "view=timeline")
    expect(tab.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")
    tab.emulate_media(color_scheme="dark")
    expect(tab.locator("body")).to_have_css("background-color", "rgb(23, 26, 33)")
    report.button("Switch between light and dark").click()
    tab.reload()
    expect(tab.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")
    report.button("Switch between light and dark").click()
    assert report.has_color("Threads over time", 0.8, 13, "blocked")


def test_report_works_in_a_notebooks_frame(tab, pool_html):
    tab.goto("about:blank")
    tab.set_content(runpy.run_path(str(NOTEBOOK))["frame"](pool_html.read_text("utf-8")))
    report = ReportPage(tab, tab.frame_locator("iframe"))
    report.button("app.py:7").click()
    assert report.chosen_line == 7
    assert "Native" in visit_every_view(report)["Timeline"]
    assert (tab.url, report.root.locator("html").evaluate("() => location.hash")) == (
        "about:blank",
        "",
    )


def test_markup_and_escapes_stay_text(visit, runner):
    text = MARKUP.encode() + b"\x1b[31m\xff\xe2\x80\xae!"
    shown = MARKUP + "\N{SYMBOL FOR ESCAPE}[31m\ufffd\ufffd!"
    draft = Draft()
    function = draft.add(FUNCTION, draft.file(b"/app/" + text, source=text + b"\n"), 1, text)
    stack = draft.context([(function, 1)], PYTHON, draft.label(text))
    draft.process(b"python\0" + text + b"\0", 0, [[(stack, 1, True)]])
    report = visit(write_html(runner, draft.save(runner.profile)))
    texts = visit_every_view(report)
    assert all(shown in texts[view] for view in ("Overview", "Functions", "Source", "Labels"))
    assert report.show("Flame graph").flame_path(0.5)[-1] == shown
    assert shown in report.show("Timeline").tooltip_at("Threads over time", 0.5, 10)
    assert report.root.locator("img").count() == 0


def test_very_deep_stack_can_be_followed_to_its_end(visit, runner):
    draft = Draft()
    file = draft.file(b"/app/app.py")
    frames = [(draft.add(FUNCTION, file, 1, b"level_%d" % depth), 2) for depth in range(2000)]
    draft.process(b"python\0app.py\0", 0, [[(draft.context(frames, PYTHON), 1, True)]])
    report = visit(write_html(runner, draft.save(runner.profile)), "view=flame")
    report.root.locator(".virtual").evaluate("graph => graph.scrollTop = graph.scrollHeight")
    bottom = report.area("Flame graph").bounding_box()["height"] - 5
    assert report.tooltip_at("Flame graph", 0.5, bottom)[0] == "level_1999"
    report.root.get_by_role("searchbox").fill("level_1000")
    assert report.tooltip_at("Flame graph", 0.5, bottom / 2 + 10)[0] == "level_1000"


@pytest.mark.parametrize("is_cut_off", [False, True])
def test_profile_without_samples_says_so(visit, runner, is_cut_off):
    profile = (pool_run() if is_cut_off else Draft()).save(runner.profile)
    if is_cut_off:
        profile.write_bytes(profile.read_bytes()[:200])
    texts = visit_every_view(visit(write_html(runner, profile)))
    assert "Nothing was recorded here." in texts["Overview"]
    assert ("stops before the end" in texts["Overview"]) == is_cut_off
