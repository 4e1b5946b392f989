"""Workers are replaced after each task, and each loads a model. Cure: keep the workers."""

from multiprocessing import Pool

from common import CURED, crunch

model = {}


def load_model():
    model["weights"] = crunch(150)  # planted: worker_startup


def classify(image):
    return (model["weights"] + crunch(60) + image) % 10


if __name__ == "__main__":
    limit = None if CURED else 1
    with Pool(2, load_model, maxtasksperchild=limit) as pool:  # planted: worker_startup
        print("RESULT", sum(pool.map(classify, range(20), chunksize=1)))
