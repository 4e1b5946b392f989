"""Another user's job: an actor that works whenever the driver gets a line of input."""

import logging
import os
import sys

import ray
from _truth import spin


@ray.remote(num_cpus=0)
class Neighbour:
    def neighbours_method(self):
        spin(0.2)
        return os.path.basename(sys.executable)


ray.init(
    address=os.environ["CLUSTER_ADDRESS"],
    _node_ip_address=os.environ["CLUSTER_ADDRESS"].partition(":")[0],
    logging_level=logging.ERROR,
    log_to_driver=False,
)
neighbour = Neighbour.remote()
for _ in sys.stdin:
    print(ray.get(neighbour.neighbours_method.remote()), flush=True)
