"""Builds and drops small objects, with cycles for the collector. Usage: allocations.py SCALE"""

import sys

ROUNDS = 190


def build_rows(count: int) -> list[dict[str, object]]:
    rows = []
    for number in range(count):
        row: dict[str, object] = {"name": f"row {number}", "pair": (number, [number * 0.5])}
        row["itself"] = row
        rows.append(row)
    return rows


def main(scale: float) -> None:
    total = 0
    for _ in range(round(ROUNDS * scale)):
        total += len(build_rows(10_000))
    print("RESULT", total)


if __name__ == "__main__":
    main(float(sys.argv[1]))
