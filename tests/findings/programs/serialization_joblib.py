"""Each task is sent a whole catalogue, and reads one entry. Cure: send that entry."""

from common import CURED, crunch
from joblib import Parallel, delayed


def quote(catalogue, key):
    return crunch(30) + catalogue[key]["price"]


catalogue = {key: {"price": key % 90, "name": f"item {key}"} for key in range(60_000)}
jobs = [delayed(quote)({k: catalogue[k]} if CURED else catalogue, k) for k in range(28)]
quotes = Parallel(n_jobs=2, batch_size=1)(jobs)  # planted: serialization
print("RESULT", sum(quotes))
