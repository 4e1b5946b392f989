"""Tests with real Ray, Dask, Spark, servers and build tools, on the end-to-end tests' harness.

    PYTHON -m pytest tests/systems --bin=BUILD/bin

PYTHON must be the interpreter that the build was configured with, with the packages of
tests/requirements.txt and tests/systems/requirements.txt.
"""

import sys
from pathlib import Path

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
from work_fixtures import module_work, work, work_class  # noqa: E402, F401

import harness  # noqa: E402  # isort: skip

# On a busy machine, a cluster takes minutes to start.
harness.TIMEOUT_S = 600
