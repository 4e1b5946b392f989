"""Checks that judge samples against real time, on the end-to-end tests' harness.

    PYTHON -m pytest tests/accuracy --bin=BUILD/bin [-m ci]

They run one at a time, so that no test takes a core from another. See tolerance.py for how far a
figure may be off.
"""

import sys
from pathlib import Path

import pytest

TESTS = Path(__file__).parent.parent
sys.path += [str(TESTS), str(TESTS / "e2e")]

pytest.register_assert_rewrite("measured_work", "tolerance")

from e2e.conftest import (  # noqa: E402, F401
    build,
    module_runner,
    pytest_addoption,
    pytest_configure,
    pytest_generate_tests,
    runner,
    stock_python_on_path,
)
from measured_work import MeasuredWork  # noqa: E402


@pytest.fixture
def work(runner):  # noqa: F811
    return MeasuredWork(runner)


def pytest_sessionstart(session):
    if session.config.getoption("numprocesses", None):
        raise pytest.UsageError("the accuracy tests run one at a time: leave out -n")
