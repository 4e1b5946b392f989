"""Brings the nodes' profiles to the driver, through one actor on each."""

import contextlib
import time
from collections.abc import Iterator
from typing import Any

import ray
from ray.exceptions import GetTimeoutError, RayActorError, RayError, RayTaskError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from profpython._joined import JoinedWriter
from profpython.ray import _node

_CHUNK_BYTES = 8 << 20
_CLOCK_READINGS = 5
_NS_PER_US = 1000
_LOST = "the node was lost"


def dead_nodes() -> set[str]:
    return {node["NodeID"] for node in ray.nodes() if not node["Alive"]}


def _explain(error: Exception) -> str:
    if isinstance(error, GetTimeoutError):
        return "the node did not answer in time"
    if isinstance(error, RayTaskError):
        return f"its profiles cannot be read ({error.cause!r})"
    if isinstance(error, RayActorError):
        return "the node was lost, or could not start a worker"
    return f"Ray could not reach the node ({type(error).__name__})"


class _Node:
    """Starts listing its profiles at once, so that all nodes work at the same time."""

    def __init__(self, collector_class: Any, node_id: str, host: str, timeout_s: float) -> None:
        self.host = host
        self._timeout_s = timeout_s
        self._collector = collector_class.options(
            num_cpus=0,
            # Ray places an actor that needs nothing by way of a random node, and fails it if that
            # one turns out to be dead.
            memory=1,
            max_restarts=0,
            lifetime="non_detached",
            scheduling_strategy=NodeAffinitySchedulingStrategy(node_id, soft=False),
            runtime_env={"env_vars": {"PROFPYTHON_OFF": "1"}},
        ).remote()
        self.listing = self._collector.list_profiles.remote()

    def add_to(self, writer: JoinedWriter) -> None:
        listing: _node.Listing = ray.get(self.listing, timeout=0)
        profiles, problem = listing
        clock_ahead_us = self._measure_clock_us() if profiles else 0
        for path, size, state in profiles:
            if state != "unreadable":
                writer.add_part(
                    self._read(path, size),
                    clock_ahead_us=clock_ahead_us,
                    is_worker=True,
                    is_snapshot=state == "recording",
                )
            if state in ("unreadable", "cut off"):
                problem = f"a worker's profile is {state}"
        if problem is not None:
            writer.add_missing(self.host, problem)

    def start_removal(self) -> Any:
        return self._collector.remove.remote()

    def _get(self, reference: Any) -> Any:
        return ray.get(reference, timeout=self._timeout_s)

    def _measure_clock_us(self) -> int:
        """How far the node's clock is ahead of the driver's. 0 if that is within the error."""
        readings: list[tuple[int, int]] = []
        for _ in range(_CLOCK_READINGS):
            before_ns = time.time_ns()
            node_ns = self._get(self._collector.clock_ns.remote())
            error_ns = abs(time.time_ns() - before_ns) // 2
            readings.append((error_ns, node_ns - before_ns - error_ns))
        error_ns, ahead_ns = min(readings)
        return ahead_ns // _NS_PER_US if abs(ahead_ns) > error_ns else 0

    def _read(self, path: str, size: int) -> Iterator[bytes]:
        for offset in range(0, size, _CHUNK_BYTES):
            count = min(_CHUNK_BYTES, size - offset)
            yield self._get(self._collector.read.remote(path, offset, count))


def _wait_for_all(references: list[Any], timeout_s: float) -> None:
    if references:
        ray.wait(references, num_returns=len(references), timeout=timeout_s)


def add_nodes(writer: JoinedWriter, dead_before: set[str], timeout_s: float) -> None:
    """Adds every node's part or the reason why it is missing, and deletes it from the node."""
    ray.cloudpickle.register_pickle_by_value(_node)
    collector_class = ray.remote(_node.Collector)
    nodes = []
    for entry in ray.nodes():
        host = entry["NodeManagerHostname"] or entry["NodeManagerAddress"]
        if entry["Alive"]:
            nodes.append(_Node(collector_class, entry["NodeID"], host, timeout_s))
        elif entry["NodeID"] not in dead_before:
            writer.add_missing(host, _LOST)

    responsive = list(nodes)
    try:
        _wait_for_all([node.listing for node in nodes], timeout_s)
        for node in nodes:
            try:
                node.add_to(writer)
            except RayError as error:
                writer.add_missing(node.host, _explain(error))
                if isinstance(error, GetTimeoutError):
                    responsive.remove(node)
    finally:
        with contextlib.suppress(RayError):
            removals = {node: node.start_removal() for node in nodes}
            _wait_for_all([removals[node] for node in responsive], timeout_s)
