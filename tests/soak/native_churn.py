"""Runs NumPy, imports and forks for the given number of seconds.

Prints its resident kibibytes after each round. What it holds itself is bounded.
"""

import _ctypes
import ctypes
import gc
import importlib
import os
import sys
import threading
import time
import warnings
from collections.abc import Callable

import numpy as np
from churn import resident_kib

# The parent never imports these, so each child loads their libraries anew.
EXTENSIONS = ["bz2", "decimal", "lzma", "numpy.fft", "numpy.random", "pyexpat", "sqlite3", "ssl"]
MATRIX = np.sin(np.arange(300 * 300.0)).reshape(300, 300)


def use_blas() -> None:
    for _ in range(3):
        np.linalg.qr(MATRIX @ MATRIX)


def use_arrays() -> None:
    for _ in range(10):
        np.concatenate([np.sort(MATRIX), np.exp(MATRIX)]).sum()
    np.apply_along_axis(lambda row: sorted(row, key=abs)[0], 0, MATRIX)


def import_again() -> None:
    for name in ("colorsys", "shlex", "textwrap"):
        sys.modules.pop(name, None)
        importlib.import_module(name)
    for _ in range(50):
        _ctypes.dlclose(ctypes.CDLL("libresolv.so.2")._handle)


def fork_and_wait() -> None:
    pid = os.fork()
    if pid == 0:
        status = 1
        try:
            for name in EXTENSIONS:
                importlib.import_module(name)
            use_blas()
            status = 0
        finally:
            os._exit(status)
    if status := os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]):
        sys.exit(f"a forked child ended with status {status}")


def beside(job: Callable[[], None], *others: Callable[[], None]) -> None:
    threads = [threading.Thread(target=other) for other in others]
    for thread in threads:
        thread.start()
    job()
    for thread in threads:
        thread.join()


def main() -> None:
    warnings.simplefilter("ignore", DeprecationWarning)  # It forks beside threads on purpose.
    threading.excepthook = lambda _: os.abort()
    end = time.monotonic() + float(sys.argv[1])
    while time.monotonic() < end:
        beside(use_blas, use_arrays, import_again)
        # OpenBLAS itself can hang in a fork that comes while another thread is calling it.
        for _ in range(2):
            beside(fork_and_wait, use_arrays)
        gc.collect()
        print(resident_kib(), flush=True)


if __name__ == "__main__":
    main()
