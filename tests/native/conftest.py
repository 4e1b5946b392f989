"""Native frames and library threads in real wheels, on the end-to-end tests' harness.

    PYTHON -m pytest tests/native --bin=BUILD/bin

PYTHON must be the interpreter that the build was configured with, with the packages of
tests/requirements.txt and tests/native/requirements.txt.
"""

import sys
from pathlib import Path

sys.path += [str(Path(__file__).parent.parent / folder) for folder in ("", "e2e")]

from e2e.conftest import build, pytest_addoption, pytest_configure, runner  # noqa: F401
from work_fixtures import work, work_class  # noqa: F401
