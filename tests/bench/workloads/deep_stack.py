"""Works at the bottom of a stack 1,000 frames deep. Usage: deep_stack.py SCALE"""

import sys

DEPTH = 1000
ROUNDS = 300


def add_squares(steps: int) -> int:
    total = 0
    for number in range(steps):
        total += number * number
    return total


def descend(depth: int) -> int:
    return descend(depth - 1) if depth else add_squares(100_000)


def main(scale: float) -> None:
    sys.setrecursionlimit(10 * DEPTH)
    total = 0
    for _ in range(round(ROUNDS * scale)):
        total += descend(DEPTH)
    print("RESULT", total)


if __name__ == "__main__":
    main(float(sys.argv[1]))
