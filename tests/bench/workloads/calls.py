"""Millions of short Python calls. Usage: calls.py SCALE"""

import sys

ROUNDS = 1000


def fibonacci(n: int) -> int:
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)


class Counter:
    def __init__(self) -> None:
        self.total = 0

    def add(self, amount: int) -> None:
        self.total += amount


def main(scale: float) -> None:
    counter = Counter()
    for _ in range(round(ROUNDS * scale)):
        counter.add(fibonacci(20))
        for number in range(20_000):
            counter.add(number)
    print("RESULT", counter.total)


if __name__ == "__main__":
    main(float(sys.argv[1]))
