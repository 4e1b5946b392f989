"""Tests of the HTML report in Chromium and Firefox, on the end-to-end tests' harness.

    PYTHON -m pytest tests/browser --bin=BUILD/bin

PYTHON needs the packages of tests/browser/requirements.txt.
"""

import functools
import itertools
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

TESTS = Path(__file__).parent.parent
sys.path += [str(TESTS), str(TESTS / "e2e")]

from e2e import conftest as end_to_end  # noqa: E402
from e2e.conftest import build, module_runner, runner  # noqa: E402, F401

from browsers import launch_browser  # noqa: E402  # isort: skip
from drafts import pool_run  # noqa: E402  # isort: skip
from report_page import TIMEOUT_MS, ReportPage, write_html  # noqa: E402  # isort: skip

VISITS = itertools.count()

expect.set_options(timeout=TIMEOUT_MS)


def pytest_addoption(parser):
    end_to_end.pytest_addoption(parser)
    parser.addoption("--all-in-firefox", action="store_true", help="not only the marked tests")
    parser.addoption(
        "--every-choice",
        action="store_true",
        help="compare with the JSON report under every combination of process, label and time",
    )


def pytest_configure(config):
    end_to_end.pytest_configure(config)
    config.addinivalue_line("markers", "firefox: runs in Firefox as well as in Chromium")
    config.addinivalue_line("markers", "chromium_only: needs what a stock Firefox cannot emulate")


def pytest_generate_tests(metafunc):
    end_to_end.pytest_generate_tests(metafunc)
    markers = {marker.name for marker in metafunc.definition.iter_markers()}
    is_wanted = "firefox" in markers or metafunc.config.getoption("all_in_firefox")
    if is_wanted and "chromium_only" not in markers and "browser_name" in metafunc.fixturenames:
        # One group, so that only one of pytest's workers starts Firefox.
        firefox = pytest.param("firefox", marks=pytest.mark.xdist_group("firefox"))
        metafunc.parametrize("browser_name", ["chromium", firefox])


@pytest.fixture
def browser_name():
    return "chromium"


@pytest.fixture(scope="session")
def open_tab():
    """Gives the one tab of a browser. A new one would cost more than most tests do."""
    with sync_playwright() as playwright:

        @functools.cache
        def open_in(name):
            page = launch_browser(playwright, name).new_page()
            page.set_default_timeout(TIMEOUT_MS)
            return page

        yield open_in


@pytest.fixture
def tab(open_tab, browser_name):
    """Fails the test if the page throws, logs anything, or asks for anything but itself."""
    page = open_tab(browser_name)
    page.set_viewport_size({"width": 1280, "height": 800})
    faults = []
    listeners = {
        "pageerror": lambda error: faults.append(error.stack),
        "console": lambda message: faults.append(message.text),
        "request": lambda request: request.is_navigation_request() or faults.append(request.url),
    }
    for event, listener in listeners.items():
        page.on(event, listener)
    yield page
    for event, listener in listeners.items():
        page.remove_listener(event, listener)
    assert faults == []


@pytest.fixture
def visit(tab):
    """Opens a report, with a state in its URL."""

    def open_report(path, state=""):
        # With a new query the page is loaded again, even if only its state differs.
        tab.goto(f"{path.as_uri()}?{next(VISITS)}#{state}")
        return ReportPage(tab)

    return open_report


@pytest.fixture(scope="module")
def pool_html(module_runner):  # noqa: F811
    return write_html(module_runner, pool_run().save(module_runner.base / "pool.profpy"))
