"""What the programs here share: the switch to the cured twin, and fixed amounts of work."""

import argparse
import hashlib
import sys

CURED = "--cured" in sys.argv
BLOCK = bytes(780_000)


def crunch(units):
    """Python code. A unit takes about a millisecond."""
    total = 0
    for _ in range(units):
        for number in range(16_000):
            total += number * number % 7
    return total


def digest(units):
    """Native code that releases the GIL. A unit takes about a millisecond."""
    return sum(hashlib.sha512(BLOCK).digest()[0] for _ in range(units))


def options(**defaults):
    """The command line, which may give --NAME=INTEGER for each default."""
    parser = argparse.ArgumentParser()
    for name, default in defaults.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    return parser.parse_args()
