"""Each worker's BLAS starts a thread for every core. Cure: one thread each."""

import multiprocessing
import os

from common import CURED

os.environ["OPENBLAS_NUM_THREADS"] = "1" if CURED else "2"

import numpy as np


def propagate(seed):
    matrix = np.random.default_rng(seed).random((600, 600))
    for _ in range(10):
        product = matrix @ matrix  # planted: oversubscription
    return round(product.mean())


if __name__ == "__main__":
    with multiprocessing.Pool(2) as pool:  # planted: oversubscription
        print("RESULT", sum(pool.map(propagate, range(16))))
