"""A driver that works on two nodes. Arguments: the output, and then any of the words below.

wait: once the work is done, says so and waits for a line of input.
raise: the block ends with an exception.

Without CLUSTER_ADDRESS, it starts a cluster of one node.
"""

import logging
import os
import socket
import sys

import profpython.ray
import ray
from _truth import burn

output, *words = sys.argv[1:]
if address := os.environ.get("CLUSTER_ADDRESS"):
    cluster = {"address": address, "_node_ip_address": address.partition(":")[0]}
else:
    cluster = {
        "address": "local",
        "_node_ip_address": "127.0.0.1",
        "include_dashboard": False,
        "num_cpus": 0,
        "num_gpus": 0,
        "resources": {"TPU": 0, "head": 1, "other": 1},
        "object_store_memory": 80 << 20,
    }


@ray.remote(num_cpus=0, resources={"head": 1})
def head_task():
    burn(0.3)
    return os.environ["GREETING"], socket.gethostname()


@ray.remote(num_cpus=0, resources={"other": 1})
class Keeper:
    def other_method(self):
        burn(0.4)
        return os.environ["GREETING"], socket.gethostname()


def driver_work():
    burn(0.2)


with profpython.ray.profile(
    output,
    runtime_env={"env_vars": {"GREETING": "hello", "TRUTH_FILE": os.environ["TRUTH_FILE"]}},
    logging_level=logging.ERROR,
    log_to_driver=False,
    **cluster,
):
    keeper = Keeper.remote()
    for answer in ray.get([head_task.remote(), keeper.other_method.remote()]):
        print(*answer, flush=True)
    driver_work()
    if "wait" in words:
        print("waiting", flush=True)
        sys.stdin.readline()
    if "raise" in words:
        raise LookupError("the job's own")
