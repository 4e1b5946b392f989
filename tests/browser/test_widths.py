"""Every view can be used in a narrow window."""

from pathlib import Path

import pytest
from report_page import write_html

PROFILES = Path(__file__).parents[1] / "profiles"
FIND_FAULTS = (Path(__file__).parent / "find_layout_faults.js").read_text("utf-8")


def assert_usable(report):
    for width in (390, 500, 720, 900):
        report.page.set_viewport_size({"width": width, "height": 700})
        assert report.page.evaluate(FIND_FAULTS) == [], width


@pytest.mark.firefox
def test_a_comparison_with_every_column_is_usable(visit, runner):
    new, old = (PROFILES / f"version-{version}-features.profpy" for version in (2, 1))
    assert_usable(visit(write_html(runner, new, f"--diff={old}", path=runner.folder / "r.html")))


def test_long_names_of_tests_are_usable(visit, runner):
    path = runner.folder / "r.html"
    assert_usable(visit(write_html(runner, PROFILES / "pytest.profpy", path=path)))
