"""The page shows time that is guessed, of no known kind, or lost to a stop, as what it is."""

import pytest
from drafts import APP, FUNCTION, PYTHON, STOPPED, USER, Draft
from playwright.sync_api import expect
from report_page import write_html


@pytest.fixture(scope="module")
def html(module_runner):
    draft = Draft()
    frames = [(draft.add(FUNCTION, draft.file(b"/app/app.py", USER, APP), 6, b"task"), 7)]
    stretches = [
        (draft.context(frames, PYTHON), 2, True),
        (draft.context(frames, STOPPED), 4, False),
        (draft.context(frames, PYTHON, is_estimate=True), 1, True),
        (draft.context([(draft.add(FUNCTION, 0, 0, b"[not sampled]"), 0)]), 1, True),
    ]
    draft.process(b"python\0app.py\0", 0, [stretches])
    return write_html(module_runner, draft.save(module_runner.base / "uncertain.profpy"))


def test_overview_says_how_much_is_guessed(visit, tab, html):
    visit(html)
    warning = "Stacks are guesses for 25% of the CPU time and 13% of the wall time."
    expect(tab.get_by_text(warning)).to_be_visible()


def test_unknown_and_stopped_time_are_parts_of_their_own(visit, tab, html):
    visit(html, "view=functions&metric=wall")
    bars = tab.locator(".bar").evaluate_all("bars => bars.map(bar => bar.ariaLabel)")
    assert set(bars) == {"Python 43%, Stopped 57%", "Unknown CPU time 100%"}
