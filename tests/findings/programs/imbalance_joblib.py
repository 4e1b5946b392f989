"""One region has most of the customers. Cure: split the work evenly."""

import joblib
from common import CURED, crunch


def bill(customers):
    return sum(crunch(10) for _ in range(customers))


regions = [65] * 4 if CURED else [215, 15, 15, 15]
bills = joblib.Parallel(2)(joblib.delayed(bill)(n) for n in regions)  # planted: imbalance
print("RESULT", sum(bills))
