"""A Ray cluster under stock python, on two hosts that are joined by a veth and nothing else.

A host is a network, UTS, mount and pid namespace. All that runs on it ends with its first process.
"""

import contextlib
import os
from pathlib import Path

import pytest
from confinement import _unshare
from harness import STOCK, wait_until
from loopback import ray_variables

HEAD_IP, OTHER_IP = "192.0.2.1", "192.0.2.2"
PORT = 6379
SYSTEM_PATH = "/usr/sbin:/usr/bin:/sbin:/bin"
JOINING_PROGRAM = Path(__file__).parent / "programs/ray_cluster_node.py"
HEAD_OPTIONS = [
    "--head",
    f"--node-ip-address={HEAD_IP}",
    f"--port={PORT}",
    "--include-dashboard=false",
    "--disable-usage-stats",
    "--num-cpus=0",
    "--num-gpus=0",
    '--resources={"TPU":0,"head":4}',
    f"--object-store-memory={80 << 20}",
]


class Host:
    def __init__(self, runner, name, variables):
        self.name = name
        self.runner = runner
        self.variables = {"PATH": SYSTEM_PATH, **variables}
        namespaces = _unshare("--net", "--uts", "--pid", "--fork", "--kill-child", "--mount-proc")
        # A shell that waits also reaps the orphans.
        script = f"hostname {name}; ip link set lo up; echo up; cat; :"
        self._holder = runner.start([*namespaces, "sh", "-ec", script], env=self.variables)
        assert self._holder.read_line() == "up"
        holder = self._holder.pid
        self.pid = int(Path(f"/proc/{holder}/task/{holder}/children").read_text())

    def start(self, *command, env=None, **settings):
        enter = ["nsenter", f"--target={self.pid}", "--net", "--uts", "--pid", "--mount"]
        return self.runner.start(
            [*enter, f"--wd={self.runner.folder}", *command],
            env={**self.variables, **(env or {})},
            **settings,
        )

    def run(self, *command, **settings):
        return self.start(*command, **settings).finish().succeeded()

    def start_ray(self, *arguments, under, env):
        log_path = self.runner.base / f"{self.name}.log"
        with log_path.open("w") as log:
            process = self.start(*under, STOCK, *arguments, env=env, stdout=log, stderr=log)
            status = process.finish().status
        assert status == 0, log_path.read_text()

    def kill(self):
        self._holder.discard()
        wait_until(lambda: not os.path.exists(f"/proc/{self.pid}/ns/net"), f"{self.name} to end")


@contextlib.contextmanager
def two_nodes(runner, head_env, other_env, under=()):
    """Yields the two hosts, whose nodes have the resources "head" and "other".

    `under` comes before the command that starts each node.
    """
    if os.geteuid() != 0:
        pytest.skip("needs root")
    with contextlib.ExitStack() as clean_up:
        variables = {
            **clean_up.enter_context(ray_variables()),
            "CLUSTER_ADDRESS": f"{HEAD_IP}:{PORT}",
            "RAY_health_check_period_ms": "1000",
        }
        head = Host(runner, "head-node", variables)
        clean_up.callback(head.kill)
        other = Host(runner, "other-node", variables)
        clean_up.callback(other.kill)
        link = ["ip", "link", "add", "wire", "netns", head.pid, "type", "veth"]
        peer = ["peer", "name", "wire", "netns", other.pid]
        runner.run([*link, *peer], env={"PATH": SYSTEM_PATH}).succeeded()
        for host, ip in ((head, HEAD_IP), (other, OTHER_IP)):
            host.run("sh", "-ec", f"ip address add {ip}/30 dev wire; ip link set wire up")
            # The wire goes when either host does, and the other must keep its address.
            host.run("ip", "address", "add", f"{ip}/32", "dev", "lo")
            # Ray's session has the same path on each node, but the disks are not shared.
            host.run("mount", "--mkdir", "-t", "tmpfs", "none", f"{variables['RAY_TMPDIR']}/ray")
        head.start_ray(
            "-m", "ray.scripts.scripts", "start", *HEAD_OPTIONS, under=under, env=head_env
        )
        other.start_ray(JOINING_PROGRAM, OTHER_IP, "other", under=under, env=other_env)
        yield head, other
