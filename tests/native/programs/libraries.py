"""Keeps the threads of the library that the argument names busy."""

import sys
import time

import numpy as np

ROWS = 500_000


def work(function):
    end = time.process_time() + 1.5
    while time.process_time() < end:
        function()


def columns():
    generator = np.random.default_rng(0)
    return {"key": generator.integers(0, ROWS // 10, ROWS), "value": generator.random(ROWS)}


def use_numpy():
    matrix = np.ones((800, 800))
    work(lambda: matrix @ matrix)


def use_arrow():
    import pyarrow

    table = pyarrow.table(columns())
    work(lambda: table.group_by("key").aggregate([("value", "sum")]))


def use_polars():
    import polars

    frame = polars.DataFrame(columns())
    work(lambda: frame.sort("value"))


globals()[f"use_{sys.argv[1]}"]()
