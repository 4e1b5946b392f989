"""The driver's own run, if it is under profpython."""

import contextlib
import os
import socket
from pathlib import Path
from typing import NamedTuple

from profpython._joined import JoinedWriter
from profpython.ray import _node

_CHUNK_BYTES = 1 << 20
_HEADER_BYTES = 16 * 1024


class DriverRun(NamedTuple):
    address: str
    aggregator: Path  # Its folder in /proc.


def find_run() -> DriverRun | None:
    """None also for a run that began further up, such as a whole node's: it holds other jobs."""
    try:
        _, address, _, _, root_pid, aggregator_pid, *_ = os.environ["PROFPYTHON_RUN"].split(":")
    except (KeyError, ValueError):
        return None
    if not address or root_pid not in (str(os.getpid()), str(os.getppid())):
        return None
    return DriverRun(address, Path("/proc", aggregator_pid))


def _find_profile(run: DriverRun) -> Path:
    for link in (run.aggregator / "fd").iterdir():
        with contextlib.suppress(OSError):
            if link.is_file():
                with link.open("rb") as file:
                    if run.address.encode() in file.read(_HEADER_BYTES):
                        return link
    raise FileNotFoundError


def add_driver(writer: JoinedWriter, run: DriverRun) -> None:
    try:
        profile = _find_profile(run)
        # The aggregator is in lib/profpython/.
        reporter = (run.aggregator / "exe").readlink().parents[2] / "bin/profpython-report"
        state = _node.flush(reporter, profile)
        file = profile.open("rb")
    except OSError:
        writer.add_missing(socket.gethostname(), "the driver's own profile cannot be read")
        return
    with file:
        if state != "unreadable":
            chunks = iter(lambda: file.read(_CHUNK_BYTES), b"")
            writer.add_part(chunks, is_snapshot=state == "recording")
    if state != "recording":
        writer.add_missing(socket.gethostname(), f"the driver's own profile is {state}")
