"""joblib on its loky backend."""

from _truth import burn
from joblib import Parallel, delayed


def work(n):
    burn(0.1)
    return n


if __name__ == "__main__":
    print(sum(Parallel(n_jobs=2, backend="loky")(delayed(work)(n) for n in range(4))))
