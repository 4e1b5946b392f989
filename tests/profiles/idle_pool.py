"""The main program waits, and its pool has nothing to do."""

import multiprocessing
import time

with multiprocessing.get_context("fork").Pool(3):
    time.sleep(1.5)
