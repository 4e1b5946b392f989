"""1,000 threads that each wake ten times a second. Usage: polling_threads.py SCALE"""

import sys
import threading
import time

THREADS = 1000
ROUNDS = 20
PAUSE_S = 0.1


def poll(rounds: int) -> None:
    for _ in range(rounds):
        time.sleep(PAUSE_S)


def main(scale: float) -> None:
    rounds = max(1, round(ROUNDS * scale))
    threads = [threading.Thread(target=poll, args=[rounds]) for _ in range(THREADS)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    print("RESULT", len(threads))


if __name__ == "__main__":
    main(float(sys.argv[1]))
