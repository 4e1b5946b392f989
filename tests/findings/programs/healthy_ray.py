"""A Ray cluster that keeps both cores busy."""

from clusters import local_ray
from common import crunch


def roll_out(episode):
    return episode + crunch(400)


if __name__ == "__main__":
    with local_ray(workers=2) as ray:
        task = ray.remote(roll_out)
        print("RESULT", sum(ray.get([task.remote(episode) for episode in range(48)])))
