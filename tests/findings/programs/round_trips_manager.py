"""Workers read a Manager's dictionary key by key. Cure: fetch it once."""

from multiprocessing import Manager, Pool

from common import CURED, crunch


def total_weight(weights):
    if CURED:
        weights = weights.copy()
    total = crunch(300)
    for number in range(40_000):
        total += weights[number % 500]  # planted: round_trips
    return total


if __name__ == "__main__":
    with Manager() as manager, Pool(2) as pool:
        weights = manager.dict({key: key % 13 for key in range(500)})
        print("RESULT", sum(pool.map(total_weight, [weights] * 2)))
