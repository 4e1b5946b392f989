"""Requests to an aggregator, from a process that has no runtime to make them.

docs/pipe-protocol.md describes them. One that fails has an empty answer.
"""

import _socket
import contextlib
import errno
import io
import os
import sys
import time
from collections.abc import Iterator

from ._joined import encode

ADDRESS_PREFIX = "profpython-"

_PAUSE, _MARK, _GIVEN_SOURCE = 75, 95, 96
_TAG_BIN8 = 0xC4  # The next two tags are for sizes of two and four bytes.
_NOW = 2**64 - 1  # The aggregator takes any time in the future as its present.
_TIMEOUT_S = 30
_BUSY_PAUSE_S = 0.002
_REPLY_BYTES = 20 * 1024


def _open_named_pipe(address: str) -> io.FileIO:
    deadline = time.monotonic() + _TIMEOUT_S
    while True:
        try:
            return io.FileIO(rf"\\.\pipe\{address}", "r+")
        except OSError as error:
            # That is how the C library reports that all instances are busy.
            if error.errno != errno.EINVAL or time.monotonic() > deadline:
                raise
        time.sleep(_BUSY_PAUSE_S)


@contextlib.contextmanager
def _connect(address: str) -> Iterator["io.FileIO | _socket.socket"]:
    if not address.startswith(ADDRESS_PREFIX):
        raise OSError(errno.EINVAL, "not the address of a run", address)
    if sys.platform == "win32":
        with _open_named_pipe(address) as pipe:
            yield pipe
    else:
        # Not the class of `socket`, which gevent replaces with one that switches greenlets.
        with contextlib.closing(_socket.socket(_socket.AF_UNIX)) as end:
            end.settimeout(_TIMEOUT_S)
            end.connect("\0" + address)
            yield end


def _text_of(reply: bytes) -> bytes:
    """The field that follows the array's tag and the record's type."""
    if len(reply) < 3 or not 0 <= reply[2] - _TAG_BIN8 <= 2:
        return b""
    start = 3 + (1 << (reply[2] - _TAG_BIN8))
    return reply[start : start + int.from_bytes(reply[3:start], "big")]


def _ask(address: str, *request: int | bytes) -> bytes:
    reply = b""
    with contextlib.suppress(OSError), _connect(address) as end:
        if isinstance(end, io.FileIO):
            end.write(encode(*request))
            reply = end.readall()
        else:
            end.sendall(encode(*request), _socket.MSG_NOSIGNAL)
            while more := end.recv(_REPLY_BYTES):
                reply += more
    return _text_of(reply)


def is_open(address: str) -> bool:
    with contextlib.suppress(OSError), _connect(address):
        return True
    return False


def set_paused(address: str, is_paused: bool) -> None:
    _ask(address, _PAUSE, _NOW, is_paused, False)


def mark(address: str) -> str:
    return os.fsdecode(_ask(address, _MARK, _NOW))


def add_source(address: str, path: bytes, first_line: int, text: bytes) -> None:
    _ask(address, _GIVEN_SOURCE, path, first_line, text)
