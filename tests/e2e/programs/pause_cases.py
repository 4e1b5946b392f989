"""Work on both sides of pauses. Only what should be recorded is logged."""

import asyncio
import multiprocessing
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import profpython
from _cases import run_case
from _truth import burn, scaled, spin

PIECE_S = 0.15


def wanted(seconds=PIECE_S):
    burn(seconds)


def unwanted(seconds=PIECE_S):
    spin(seconds)


def workers():
    """Needs --prof-paused."""
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        pool.apply(unwanted)
        profpython.resume()
        profpython.resume()
        pool.apply(wanted)
        time.sleep(0.2)  # recorded nap
        pool.apply(profpython.pause)
        unwanted()
        time.sleep(0.2)  # paused nap
        pool.close()
        pool.join()


def work_until_at_rest():
    """At rest, the sampler thread sleeps on a futex that it shares with the aggregator."""
    shared_wait = ["0x9"]
    tasks = Path("/proc/self/task")
    while not any(
        (task / "comm").read_text() == "profpython\n"
        and (task / "syscall").read_text().split()[2:3] == shared_wait
        for task in tasks.iterdir()
    ):
        unwanted(0.005)


def rested():
    """Needs --prof-paused."""
    with multiprocessing.get_context("fork").Pool(1) as pool:
        for _ in range(2):
            pool.apply(work_until_at_rest)
            work_until_at_rest()
            profpython.resume()
            pool.apply(wanted)
            profpython.pause()


def tasks_at_rest():
    """Needs --prof-paused. The worker starts at rest, and makes no call between its tasks."""
    work_until_at_rest()
    with ThreadPoolExecutor(1) as pool:
        for _ in range(3):
            pool.submit(unwanted, 0.1)
    profpython.resume()


def work_and_stop():
    work_until_at_rest()
    unwanted(0.7)
    os.kill(os.getpid(), signal.SIGSTOP)


def stopped_at_rest():
    """Needs --prof-paused. The worker is stopped from before the resume until well after it."""
    worker = multiprocessing.get_context("spawn").Process(target=work_and_stop)
    worker.start()
    os.waitid(os.P_PID, worker.pid, os.WSTOPPED)
    profpython.resume()
    time.sleep(1.5)
    os.kill(worker.pid, signal.SIGCONT)
    worker.join()


def flicker():
    for _ in range(scaled(60)):
        profpython.resume()
        wanted(0.005)
        profpython.pause()
        unwanted(0.005)


def other_program():
    profpython.pause()
    busy = "import time\nwhile time.process_time() < 0.3: pass"
    subprocess.run([sys.executable, "--prof-off", "-c", busy], check=True)
    profpython.resume()
    wanted()


def awaiting(seconds=None):
    """The recorded await lasts that long, or else until stdin is closed."""

    async def main():
        profpython.pause()
        await asyncio.sleep(0.5)  # paused await
        profpython.resume()
        print(flush=True)
        wait = (time.sleep, float(seconds)) if seconds else (sys.stdin.read,)
        await asyncio.get_running_loop().run_in_executor(None, *wait)  # recorded await

    asyncio.run(main())


if __name__ == "__main__":
    run_case(globals())
