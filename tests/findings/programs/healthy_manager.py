"""Workers that report to a Manager once for each long task."""

import multiprocessing

from common import crunch


def train(fold, scores):
    scores[fold] = crunch(200)


if __name__ == "__main__":
    with multiprocessing.Manager() as manager, multiprocessing.Pool(2) as pool:
        scores = manager.dict()
        pool.starmap(train, [(fold, scores) for fold in range(16)])
        print("RESULT", sum(scores.values()))
