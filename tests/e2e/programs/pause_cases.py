"""Work on both sides of pauses. Only what should be recorded is logged."""

import asyncio
import multiprocessing
import subprocess
import sys
import time

import profpython
from _cases import run_case
from _truth import burn, spin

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


def flicker():
    for _ in range(60):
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


def awaiting():
    async def main():
        profpython.pause()
        await asyncio.sleep(0.5)  # paused await
        profpython.resume()
        await asyncio.sleep(0.3)  # recorded await

    asyncio.run(main())


if __name__ == "__main__":
    run_case(globals())
