"""100 threads that all want the GIL, from start to end. Usage: threads.py SCALE"""

import sys
import threading

THREADS = 100
ROUNDS = 12
STEPS_PER_ROUND = 25_000


def add_squares(steps: int) -> int:
    total = 0
    for number in range(steps):
        total += number * number
    return total


def work(barrier: threading.Barrier, rounds: int, totals: list[int]) -> None:
    for _ in range(rounds):
        # Without it the first threads would end before the last ones have started.
        barrier.wait()
        totals.append(add_squares(STEPS_PER_ROUND))


def main(scale: float) -> None:
    totals: list[int] = []
    arguments = (threading.Barrier(THREADS), max(1, round(ROUNDS * scale)), totals)
    threads = [threading.Thread(target=work, args=arguments) for _ in range(THREADS)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    print("RESULT", sum(totals))


if __name__ == "__main__":
    main(float(sys.argv[1]))
