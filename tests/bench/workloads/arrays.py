"""NumPy: long native calls that release the GIL. Usage: arrays.py SCALE"""

import sys

import numpy as np

ROUNDS = 130


def main(scale: float) -> None:
    generator = np.random.default_rng(0)
    matrix = generator.random((400, 400))
    values = generator.random(200_000)
    total = 0.0
    for _ in range(round(ROUNDS * scale)):
        total += float((matrix @ matrix).trace())
        total += float(np.sort(values)[0])
        total += float(np.sin(values).sum())
    print("RESULT", total)


if __name__ == "__main__":
    main(float(sys.argv[1]))
