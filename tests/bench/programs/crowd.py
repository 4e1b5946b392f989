"""Keeps workers alive until standard input ends.

Usage: crowd.py spawn|fork COUNT BURST_S PAUSE_S

Every process works for BURST_S of CPU time. Workers do so again after each PAUSE_S, or never if
that is 0. The parent prints the workers' pids once each has done its first burst, and at the end
each worker prints the CPU seconds of all its bursts.
"""

import os
import select
import sys
import time

STANDARD_INPUT = 0
STANDARD_OUTPUT = 1


def burst(cpu_s: float) -> float:
    start = time.thread_time()
    while time.thread_time() - start < cpu_s:
        for number in range(2000):
            number *= number
    return time.thread_time() - start


def work(burst_s: float, pause_s: float, ready_pipe: int) -> None:
    known_s = burst(burst_s)
    os.write(ready_pipe, b".")
    while not select.select([STANDARD_INPUT], [], [], pause_s or None)[0]:
        known_s += burst(burst_s)
    # One write, so that the lines of several workers cannot mix.
    os.write(STANDARD_OUTPUT, f"WORKER {known_s}\n".encode())


def start_worker(method: str, burst_s: float, pause_s: float, ready_pipe: int) -> int:
    if method == "spawn":
        arguments = [sys.executable, __file__, "worker", *map(str, (ready_pipe, burst_s, pause_s))]
        return os.posix_spawn(sys.executable, arguments, os.environ)
    pid = os.fork()
    if pid == 0:
        work(burst_s, pause_s, ready_pipe)
        os._exit(0)
    return pid


def main(method: str, count: int, burst_s: float, pause_s: float) -> None:
    read_end, write_end = os.pipe()
    os.set_inheritable(write_end, True)
    burst(burst_s)
    pids = []
    for _ in range(count):
        pids.append(start_worker(method, burst_s, pause_s, write_end))
        os.read(read_end, 1)
    print("RESULT", pids, flush=True)
    statuses = [os.waitpid(pid, 0)[1] for pid in pids]
    if any(statuses):
        sys.exit("a worker failed")


if __name__ == "__main__":
    if sys.argv[1] == "worker":
        work(float(sys.argv[3]), float(sys.argv[4]), ready_pipe=int(sys.argv[2]))
    else:
        main(sys.argv[1], int(sys.argv[2]), float(sys.argv[3]), float(sys.argv[4]))
