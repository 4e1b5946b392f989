"""Tests to be spread over two pytest-xdist workers."""

import pytest
from _truth import burn


def work(n):
    burn(0.1)
    return n


@pytest.mark.parametrize("n", range(4))
def test_work_returns_its_argument(n):
    assert work(n) == n
