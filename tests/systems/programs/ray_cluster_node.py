"""Adds a node to a cluster, as `ray start --address` does. Arguments: its IP address and resource.

That command needs RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER=1, with which Ray's daemons look for their own
address by way of a public DNS server.
"""

import os
import sys

from ray._private.node import Node
from ray._private.parameter import RayParams

ip, resource = sys.argv[1:]
parameters = RayParams(
    gcs_address=os.environ["CLUSTER_ADDRESS"],
    node_ip_address=ip,
    num_cpus=0,
    num_gpus=0,
    resources={"TPU": 0, resource: 4},
    object_store_memory=80 << 20,
)
Node(parameters, head=False, shutdown_at_exit=False, spawn_reaper=False)
