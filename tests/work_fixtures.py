"""The `work` fixture of the suites that need more than the test venv, such as Ray or Wine.

A test that takes it exists twice. The plain one checks structure and the kernel's totals. The one
with the marker `accuracy` also compares seconds, and `./dev test accuracy SUITE` runs that.
"""

import sys
from pathlib import Path

import pytest

sys.path += [str(Path(__file__).parent / folder) for folder in ("e2e", "accuracy")]
pytest.register_assert_rewrite("measured_work", "tolerance", "work")

from measured_work import MeasuredWork  # noqa: E402
from work import Work  # noqa: E402


class LongWork(Work):
    """A worker is named after its work, which must therefore outweigh its start."""

    PIECE_S = 0.3
    LONG_PIECE_S = 0.3


class LongMeasuredWork(MeasuredWork):
    PIECE_S = 0.4
    LONG_PIECE_S = 0.4


@pytest.fixture(
    params=[
        pytest.param(LongWork, id="structure"),
        pytest.param(LongMeasuredWork, id="accuracy", marks=pytest.mark.accuracy),
    ]
)
def work_class(request):
    return request.param


@pytest.fixture
def work(work_class, runner):
    return work_class(runner)


@pytest.fixture
def module_work(work_class, module_runner):
    """For the work that a fixture of the module has recorded."""
    return work_class(module_runner)
