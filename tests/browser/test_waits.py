"""What a wait was for, and who was on the other side."""

import pytest
from drafts import PROCESS, contended_run
from report_page import LANE_HEIGHT, LANES, lane_y, write_html

ADDRESS = "<img src=x>:5432"
HELD = "for the lock that pid {} (multiprocessing pool worker) held at app.py:7"


@pytest.fixture(scope="module")
def contended(module_runner):
    """The page, and the words for the lock's wait."""
    draft = contended_run(ADDRESS.encode())
    profile = draft.save(module_runner.base / "contended.profpy")
    holder = [record[2] for record in draft.records if record[0] == PROCESS][1]
    return write_html(module_runner, profile), HELD.format(holder)


@pytest.mark.firefox
def test_timeline_ties_a_wait_to_the_lane_of_its_holder(visit, contended):
    html, held = contended
    page = visit(html, "view=timeline")
    assert f"Waited 1.00 s {held}" in page.tooltip_at(LANES, 0.25, lane_y(2))
    area = page.area(LANES)
    lanes, tie = area.bounding_box(), area.locator(".tie").bounding_box()
    assert tie["x"] == pytest.approx(lanes["x"] + lanes["width"] / 2, abs=3)
    assert (tie["y"] - lanes["y"], tie["height"]) == pytest.approx((lane_y(1), LANE_HEIGHT), abs=1)

    assert f"Waited 2.00 s for {ADDRESS}" in page.tooltip_at(LANES, 0.25, lane_y(0))
    assert area.locator(".tie").count() == 0
    assert not any("Waited" in line for line in page.tooltip_at(LANES, 0.75, lane_y(2)))
    assert area.locator(".waiting").count() == 0


def test_lines_say_what_the_lines_view_says(visit, contended, module_runner):
    html, held = contended
    options = (html.with_suffix(".profpy"), "--view=lines")
    text = module_runner.run_reporter(*options, env={"COLUMNS": 200}).succeeded().stdout
    page = visit(html)
    remarks = [row[-1] for row in page.rows("Where its threads were") if "waited" in row[-1]]
    assert remarks == [f"waited 2.00 s for {ADDRESS}", f"waited 1.00 s {held}"]
    assert all(remark in text for remark in remarks)
    assert remarks[1] in page.show("Source").source_line(7).inner_text()
    # They are sums over the whole file.
    assert "waited" not in visit(html, "view=source&range=0_500000").source_line(7).inner_text()
