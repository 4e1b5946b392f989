"""Reports, findings and exports of the profiles in tests/profiles. Nothing is recorded here.

    PYTHON -m pytest tests/saved --bin=BUILD/bin [--rewrite]

--rewrite replaces the files in expected/ with what the build prints. record.py makes the profiles.
"""

import sys
from pathlib import Path

TESTS = Path(__file__).parent.parent
sys.path += [str(TESTS), str(TESTS / "e2e")]

from e2e import conftest as end_to_end  # noqa: E402
from e2e.conftest import build, pytest_configure, pytest_generate_tests, runner  # noqa: E402, F401


def pytest_addoption(parser):
    end_to_end.pytest_addoption(parser)
    parser.addoption("--rewrite", action="store_true", help="replace the files in expected/")
