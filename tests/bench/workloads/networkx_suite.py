"""The tests that NetworkX ships for its path and search algorithms, under pytest.

Usage: networkx_suite.py SCALE. A scale below 1 runs that share of the tests.
"""

import sys

import pytest

PACKAGES = ["networkx.algorithms.shortest_paths", "networkx.algorithms.traversal"]


class Selection:
    def __init__(self, share: float) -> None:
        self.share = share
        self.count = 0

    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        del items[max(1, round(len(items) * self.share)) :]
        self.count = len(items)


def main(scale: float) -> None:
    selection = Selection(scale)
    options = ["-q", "-p", "no:cacheprovider", "--pyargs", *PACKAGES]
    status = pytest.main(options, plugins=[selection])
    if status != pytest.ExitCode.OK:
        sys.exit(status)
    print("RESULT", selection.count)


if __name__ == "__main__":
    main(float(sys.argv[1]))
