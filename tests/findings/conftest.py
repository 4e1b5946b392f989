"""Tests of findings on saved profiles of real programs, on the end-to-end tests' harness.

PYTHON -m pytest tests/findings --bin=BUILD/bin
"""

import sys
from pathlib import Path

TESTS = Path(__file__).parent.parent
sys.path += [str(TESTS), str(TESTS / "e2e")]

from e2e.conftest import (  # noqa: E402, F401
    build,
    pytest_addoption,
    pytest_configure,
    pytest_generate_tests,
    runner,
)
