"""ray.get is called on each task as it is submitted. Cure: get them all at once."""

import time

from clusters import local_ray
from common import CURED


def evaluate(trial):
    time.sleep(0.5)
    return trial


if __name__ == "__main__":
    with local_ray(workers=2) as ray:
        task = ray.remote(evaluate)
        if CURED:
            scores = ray.get([task.remote(trial) for trial in range(28)])
        else:
            scores = [ray.get(task.remote(trial)) for trial in range(28)]  # planted: one_at_a_time
    print("RESULT", sum(scores))
