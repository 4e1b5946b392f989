"""Does nothing but make and drop small objects. Usage: only_allocations.py SCALE"""

import itertools
import sys

ROUNDS = 20_000_000


def main(scale: float) -> None:
    text = "some text"
    large = 1 << 40
    made: object = None
    for _ in itertools.repeat(None, round(ROUNDS * scale)):
        made = text + text
        made = large + large
        made = [text, text]
    print("RESULT", int(made is not None))


if __name__ == "__main__":
    main(float(sys.argv[1]))
