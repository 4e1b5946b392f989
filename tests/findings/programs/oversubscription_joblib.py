"""joblib's limit on the threads inside workers is lifted. Cure: one thread each."""

import numpy as np
from common import CURED
from joblib import Parallel, delayed, parallel_config


def fit(seed):
    samples = np.random.default_rng(seed).random((3000, 500))
    for _ in range(6):
        covariance = samples.T @ samples  # planted: oversubscription
    return round(covariance.mean())


with parallel_config("loky", inner_max_num_threads=1 if CURED else 2):
    fits = Parallel(2)(delayed(fit)(seed) for seed in range(14))  # planted: oversubscription
print("RESULT", sum(fits))
