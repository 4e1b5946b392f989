"""Even tests on two workers."""

import sys

import pytest
from clusters import pytest_arguments
from common import crunch


@pytest.mark.parametrize("case", range(48))
def test_case(case):
    assert crunch(100) > case


if __name__ == "__main__":
    status = pytest.main([*pytest_arguments(__file__), "-n2"])
    print("RESULT", int(status))
    sys.exit(status)
