"""loky from a script with no main guard, whose workers mostly sleep."""

import time

from _truth import burn
from joblib import Parallel, delayed


def work(n):
    time.sleep(0.3)
    burn(0.2)
    return n


print(sum(Parallel(n_jobs=2)(delayed(work)(n) for n in range(2))))
