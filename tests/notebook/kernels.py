"""Drives a kernel as a notebook would, over Unix sockets."""

import contextlib
from typing import NamedTuple

from harness import PROGRAMS, TIMEOUT_S
from jupyter_client import KernelManager
from jupyter_client.kernelspec import KernelSpecManager


class Cell(NamedTuple):
    status: str
    printed: str
    displays: list
    value: str | None
    error: str


@contextlib.contextmanager
def running_kernel(runner, kernels_folder, name, **variables):
    """Gives a function that runs a cell."""
    manager = KernelManager(
        kernel_name=name,
        kernel_spec_manager=KernelSpecManager(kernel_dirs=[str(kernels_folder)]),
        transport="ipc",
        ip=str(runner.base / "kernel"),
    )
    added = {"PYTHONPATH": PROGRAMS, "IPYTHONDIR": runner.base / "ipython", **variables}
    environment = runner.environment | {key: str(value) for key, value in added.items()}
    manager.start_kernel(cwd=runner.folder, env=environment)
    client = manager.blocking_client()

    def run(code):
        messages = []
        reply = client.execute_interactive(code, output_hook=messages.append, timeout=TIMEOUT_S)

        def contents(kind):
            return [message["content"] for message in messages if message["msg_type"] == kind]

        values = [content["data"]["text/plain"] for content in contents("execute_result")]
        return Cell(
            status=reply["content"]["status"],
            printed="".join(content["text"] for content in contents("stream")),
            displays=[content["data"] for content in contents("display_data")]
            + [content["data"] for content in contents("execute_result")],
            value=values[0] if values else None,
            error=reply["content"].get("ename", ""),
        )

    try:
        client.start_channels()
        client.wait_for_ready(TIMEOUT_S)
        yield run
    finally:
        client.stop_channels()
        manager.shutdown_kernel()
