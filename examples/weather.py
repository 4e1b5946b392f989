"""Finds the hottest month of each weather station, too slowly. docs/tutorial.md makes it fast."""

import random
import time
from concurrent.futures import ProcessPoolExecutor

STATIONS = range(24)
HOURS = 4 * 8760
HOURS_PER_MONTH = 720


def download(station: int) -> list[float]:
    time.sleep(0.05)  # Stands for a request to a server.
    generator = random.Random(station)
    return [30 * generator.random() for _ in range(HOURS)]


def hottest_month(readings: list[float]) -> float:
    starts = range(len(readings) - HOURS_PER_MONTH)
    return max(sum(readings[start : start + HOURS_PER_MONTH]) for start in starts) / HOURS_PER_MONTH


def main() -> None:
    downloads = [download(station) for station in STATIONS]
    with ProcessPoolExecutor(2) as pool:
        peaks = []
        for readings in downloads:
            peaks.append(pool.submit(hottest_month, readings).result())
    print(f"The hottest month averaged {max(peaks):.2f} degrees.")


if __name__ == "__main__":
    main()
