"""Even tests on two workers."""

import pytest
from clusters import run_tests
from common import crunch


@pytest.mark.parametrize("case", range(48))
def test_case(case):
    assert crunch(100) > case


if __name__ == "__main__":
    print("RESULT", run_tests(__file__, "-n2"))
