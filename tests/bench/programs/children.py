"""Starts children that do nothing, one after another. Usage: children.py spawn|fork COUNT"""

import os
import sys


def spawn() -> int:
    return os.posix_spawn(sys.executable, [sys.executable, "-c", "pass"], os.environ)


def fork() -> int:
    pid = os.fork()
    if pid == 0:
        os._exit(0)
    return pid


def main(method: str, count: int) -> None:
    start_child = {"spawn": spawn, "fork": fork}[method]
    for _ in range(count):
        _, status = os.waitpid(start_child(), 0)
        if status != 0:
            sys.exit(f"a child ended with wait status {status}")


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
