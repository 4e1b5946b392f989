"""joblib with even tasks and small arguments."""

from common import crunch
from joblib import Parallel, delayed

print("RESULT", sum(Parallel(n_jobs=2)(delayed(crunch)(125) for _ in range(40))))
