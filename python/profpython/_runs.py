"""The live run that a block is cut from: this process's own, or one that is attached for it."""

import abc
import os
import threading

from . import _pipe, _runtime
from ._attachment import Attachment
from ._steering import ADDRESS_VARIABLE

_READ_FLAGS = os.O_RDONLY | getattr(os, "O_BINARY", 0)


class Run(abc.ABC):
    def __init__(self) -> None:
        self.sent_sources: set[str] = set()
        self.has_ended = False
        self.borrowed_path = ""  # A block's, if the run writes there.
        self.replacement = ""  # A file that is to take that path once the run has ended.

    @abc.abstractmethod
    def mark(self) -> str:
        """As `_runtime.mark`."""

    @abc.abstractmethod
    def add_source(self, path: bytes, first_line: int, text: bytes) -> None:
        """As `_runtime.add_source`."""

    @abc.abstractmethod
    def release(self) -> None:
        """A block needs no more of it. If that ends the run, its profile is then whole."""


class _OwnRun(Run):
    def mark(self) -> str:
        return _runtime.mark()

    def add_source(self, path: bytes, first_line: int, text: bytes) -> None:
        _runtime.add_source(path, first_line, text)

    def release(self) -> None:
        pass


class _AttachedRun(Run):
    """Blocks that overlap share it. It writes to the path of the first, so that a program that dies
    leaves its profile there."""

    def __init__(self, path: str) -> None:
        super().__init__()
        self.block_count = 0
        self.borrowed_path = path
        self.attachment = Attachment(path, _address)
        try:
            self.profile = os.open(path, _READ_FLAGS)
        except BaseException:
            self.attachment.stop()
            raise
        self._outer_address = os.environ.get(ADDRESS_VARIABLE)
        os.environ[ADDRESS_VARIABLE] = _address

    def mark(self) -> str:
        return _pipe.mark(_address)

    def add_source(self, path: bytes, first_line: int, text: bytes) -> None:
        _pipe.add_source(_address, path, first_line, text)

    def release(self) -> None:
        global _attached
        with _lock:
            self.block_count -= 1
            if self.block_count > 0:
                return
            _attached = None
            self.has_ended = True
            os.close(self.profile)
            os.environ.pop(ADDRESS_VARIABLE, None)
            if self._outer_address is not None:
                os.environ[ADDRESS_VARIABLE] = self._outer_address
            self.attachment.stop()


def _make_address() -> str:
    """All blocks of a process have the same, so that it holds for a pool that outlives one."""
    return _pipe.ADDRESS_PREFIX + os.urandom(16).hex()


OWN_RUN = _OwnRun()
_attached: _AttachedRun | None = None
_address = _make_address()
_lock = threading.RLock()


def acquire(path: str) -> tuple[Run, int]:
    """A run that will last until it is released, and a descriptor of its profile to close."""
    global _attached
    own_profile = "" if _runtime.has_duration() else OWN_RUN.mark().partition(" ")[2]
    if os.path.isfile(own_profile):
        if os.path.realpath(own_profile) == path:
            raise ValueError(f"{path} is the profile of the whole run; a block needs another file")
        return OWN_RUN, os.open(own_profile, _READ_FLAGS)
    with _lock:
        _attached = _attached or _AttachedRun(path)
        _attached.block_count += 1
        return _attached, os.dup(_attached.profile)


def read_at(profile: int, offset: int, size: int) -> bytes:
    """Blocks share a descriptor's position, and Windows has no pread."""
    with _lock:
        os.lseek(profile, offset, os.SEEK_SET)
        return os.read(profile, size)


def _start_afresh_in_child() -> None:
    global _address, _attached, _lock
    if _attached is not None:
        os.close(_attached.profile)
        _attached.attachment.leave_to_parent()
    _attached, _address, _lock = None, _make_address(), threading.RLock()


if hasattr(os, "register_at_fork"):
    # The lock keeps a fork from inheriting pipes whose closing another thread waits for.
    os.register_at_fork(
        before=lambda: _lock.acquire(),
        after_in_parent=lambda: _lock.release(),
        after_in_child=_start_afresh_in_child,
    )
