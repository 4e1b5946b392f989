"""Tests with a real Jupyter kernel, on the end-to-end tests' harness.

    PYTHON -m pytest tests/notebook --bin=BUILD/bin

PYTHON must be the interpreter that the build was configured with, with the packages of
tests/notebook/requirements.txt.
"""

import sys
from pathlib import Path

TESTS = Path(__file__).parent.parent
sys.path += [str(TESTS), str(TESTS / "e2e")]

from e2e.conftest import build, module_runner, pytest_addoption, runner  # noqa: E402, F401
from work_fixtures import work, work_class  # noqa: E402, F401
