"""Starts children that do nothing, one after another. Usage: children.py spawn|fork COUNT

Prints the seconds from the start of each child until it was reaped.
"""

import json
import os
import sys
import time


def spawn() -> int:
    return os.posix_spawn(sys.executable, [sys.executable, "-c", "pass"], os.environ)


def fork() -> int:
    pid = os.fork()
    if pid == 0:
        os._exit(0)
    return pid


def main(method: str, count: int) -> None:
    start_child = {"spawn": spawn, "fork": fork}[method]
    seconds = []
    for _ in range(count):
        start = time.perf_counter()
        _, status = os.waitpid(start_child(), 0)
        seconds.append(time.perf_counter() - start)
        if status != 0:
            sys.exit(f"a child ended with wait status {status}")
    print("RESULT", json.dumps(seconds))


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
