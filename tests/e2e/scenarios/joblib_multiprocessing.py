"""joblib on its multiprocessing backend."""

from _truth import burn
from joblib import Parallel, delayed


def work(n):
    burn(0.1)
    return n


if __name__ == "__main__":
    print(sum(Parallel(n_jobs=2, backend="multiprocessing")(delayed(work)(n) for n in range(4))))
