"""Tests are handed out by class, and one class has nearly all. Cure: hand them out one by one."""

import sys

import pytest
from clusters import pytest_arguments
from common import CURED, crunch


class TestSolver:
    @pytest.mark.parametrize("seed", range(22))
    def test_converges(self, seed):  # planted: imbalance
        assert crunch(100) > seed  # planted: imbalance


class TestParser:
    @pytest.mark.parametrize("seed", range(2))
    def test_parses(self, seed):
        assert crunch(100) > seed


if __name__ == "__main__":
    mode = "load" if CURED else "loadscope"
    status = pytest.main([*pytest_arguments(__file__), "-n2", "--dist", mode])  # planted: imbalance
    print("RESULT", int(status))
    sys.exit(status)
