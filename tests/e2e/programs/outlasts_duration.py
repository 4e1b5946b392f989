"""Works in a pool until a line comes on stdin, and then does all that a recording would notice."""

import multiprocessing
import os
import subprocess
import sys
import threading

import profpython
from _truth import emptied_environment, spin

IS_ACTIVE = "import profpython; print(profpython.active())"


def early():
    while profpython.active():
        spin(0.01)


def late():
    spin(0.05)
    return profpython.active()


def main():
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        working = pool.apply_async(early)
        early()
        working.get()
        print("over", flush=True)
        input()
        profpython.resume()
        print(late(), pool.apply(late), flush=True)
    thread = threading.Thread(target=late)
    thread.start()
    thread.join()
    if hasattr(os, "fork"):
        with multiprocessing.get_context("fork").Pool(1) as pool:
            print(pool.apply(late), flush=True)
        subprocess.run([sys.executable, "-c", IS_ACTIVE], env=emptied_environment(), check=True)
    subprocess.run([sys.executable, "-c", IS_ACTIVE], check=True)
    sys.exit(3)


if __name__ == "__main__":
    main()
