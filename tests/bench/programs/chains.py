"""Two chains of brief calls that take turns in the same stack memory. Usage: chains.py SCALE

A stack with functions of both is impossible.
"""

import sys

ROUNDS = 12_000_000


def red_outer() -> None:
    red_inner()


def red_inner() -> None:
    pass


def blue_outer() -> None:
    blue_inner()


def blue_inner() -> None:
    pass


def alternate(scale: float) -> None:
    for _ in range(round(ROUNDS * scale)):
        red_outer()
        blue_outer()
    print("RESULT", 0)


if __name__ == "__main__":
    alternate(float(sys.argv[1]))
