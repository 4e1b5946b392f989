"""The driver's own run, if it is under profpython."""

import contextlib
import os
import socket
from pathlib import Path
from typing import NamedTuple

from profpython._joined import JoinedWriter

_CHUNK_BYTES = 1 << 20
_HEADER_BYTES = 16 * 1024
# A `flush` request (docs/pipe-protocol.md) is these bytes, and the header's started_unix_us.
_FLUSH_RECORD = b"\x92\x48"
_STARTED_FIELD = slice(11, 20)
_FLUSH_TIMEOUT_S = 10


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


def _flush(run: DriverRun, header: bytes) -> None:
    """Asks as profpython-report would, which as a child would itself show in the profile."""
    with socket.socket(socket.AF_UNIX) as pipe:
        pipe.settimeout(_FLUSH_TIMEOUT_S)
        # Under gVisor, only this tells the aggregator who asks.
        pipe.setsockopt(socket.SOL_SOCKET, socket.SO_PASSCRED, 1)
        pipe.connect("\0" + run.address)
        pipe.sendall(_FLUSH_RECORD + header[_STARTED_FIELD])
        if not pipe.recv(_HEADER_BYTES):
            raise ConnectionResetError


def add_driver(writer: JoinedWriter, run: DriverRun) -> None:
    with contextlib.ExitStack() as clean_up:
        try:
            file = clean_up.enter_context(_find_profile(run).open("rb"))
            _flush(run, os.pread(file.fileno(), _HEADER_BYTES, 0))
        except OSError:
            writer.add_missing(socket.gethostname(), "the driver's own profile cannot be read")
            return
        writer.add_part(iter(lambda: file.read(_CHUNK_BYTES), b""), is_snapshot=True)
