"""Tests of the HTML report in Chromium, on the end-to-end tests' harness.

    PYTHON -m pytest tests/browser --bin=BUILD/bin

PYTHON needs the packages of tests/browser/requirements.txt.
"""

import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

TESTS = Path(__file__).parent.parent
sys.path += [str(TESTS), str(TESTS / "e2e")]

from e2e.conftest import (  # noqa: E402, F401
    build,
    module_runner,
    pytest_addoption,
    pytest_configure,
    pytest_generate_tests,
    runner,
)

from chromium import find_chromium, launch_chromium  # noqa: E402  # isort: skip
from drafts import pool_run  # noqa: E402  # isort: skip
from report_page import TIMEOUT_MS, ReportPage, write_html  # noqa: E402  # isort: skip

expect.set_options(timeout=TIMEOUT_MS)


@pytest.fixture(scope="session")
def browser():
    if find_chromium() is None:
        pytest.exit("install Chromium, or name it in $CHROMIUM", returncode=4)
    with sync_playwright() as playwright:
        yield launch_chromium(playwright)


@pytest.fixture
def tab(browser):
    """Fails the test if the page throws, logs anything, or asks for anything but itself."""
    page = browser.new_page(viewport={"width": 1280, "height": 800})
    page.set_default_timeout(TIMEOUT_MS)
    faults = []
    page.on("pageerror", lambda error: faults.append(error.stack))
    page.on("console", lambda message: faults.append(message.text))
    page.on(
        "request", lambda request: request.is_navigation_request() or faults.append(request.url)
    )
    yield page
    page.close()
    assert faults == []


@pytest.fixture
def visit(tab):
    """Opens a report, with a state in its URL."""

    def open_report(path, state=""):
        tab.goto(f"{path.as_uri()}#{state}")
        return ReportPage(tab)

    return open_report


@pytest.fixture(scope="module")
def pool_html(module_runner):  # noqa: F811
    return write_html(module_runner, pool_run().save(module_runner.base / "pool.profpy"))
