"""Ray tasks, actors of each kind, and a runtime_env. With "dashboard", only that is tried."""

import json
import logging
import os
import sys
import urllib.request
import warnings

import ray
from _truth import burn


@ray.remote
def work(n):
    burn(0.4)
    return n


@ray.remote(runtime_env={"env_vars": {"COLOUR": "green"}})
def paint():
    burn(0.4)
    return os.environ["COLOUR"]


@ray.remote
class Counter:
    def count(self):
        burn(0.5)
        return "counted"


@ray.remote
class Mailbox:
    async def deliver(self):
        burn(0.5)
        return "delivered"


def use_workers():
    print(sum(ray.get([work.remote(n) for n in range(4)])))
    print(ray.get(paint.remote()))
    counter = Counter.remote()
    print(ray.get(counter.count.remote()))
    ray.kill(counter)
    mailbox = Mailbox.remote()
    print(ray.get(mailbox.deliver.remote()))


def use_dashboard(address):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    print(json.load(direct.open(f"http://{address}/api/version"))["ray_version"])
    # The dashboard hands this request to one of its own child processes.
    print(json.load(direct.open(f"http://{address}/api/jobs/"))[0]["type"])


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    has_dashboard = sys.argv[1:] == ["dashboard"]
    context = ray.init(
        address="local",
        _node_ip_address="127.0.0.1",
        include_dashboard=has_dashboard,
        dashboard_host="127.0.0.1",
        num_cpus=2,
        num_gpus=0,
        resources={"TPU": 0},
        object_store_memory=100 << 20,
        logging_level=logging.ERROR,
        log_to_driver=False,
    )
    if has_dashboard:
        use_dashboard(context.dashboard_url)
    else:
        use_workers()
    ray.shutdown()
