"""`profpython.record`: the stretch of a live run between two marks, in a file of its own."""

from __future__ import annotations

import contextlib
import errno
import os
import tempfile
import time
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from . import _runs
from ._joined import JoinedWriter
from ._report_command import RecordError

if TYPE_CHECKING:
    from ._profile import Profile

__all__ = ["RecordError", "record"]

_Self = TypeVar("_Self", bound="record")
_SETTLING_S = 0.05  # Workers send what they did with their next sample.
_CHUNK_BYTES = 1 << 20
_REPLACE_ATTEMPTS = 100 if os.name == "nt" else 1


class _Block(NamedTuple):
    pid: int
    path: str  # With links resolved.
    run: _runs.Run
    profile: int  # A descriptor of the run's.
    since_us: int


def _mark_us(run: _runs.Run) -> int:
    """The run's age, or 0 if it does not answer."""
    return int(run.mark().partition(" ")[0] or 0)


def _make_temporary(path: str) -> tuple[int, str]:
    return tempfile.mkstemp(prefix=".profpython-", dir=os.path.dirname(path))


def _check_writable(path: str) -> None:
    if os.path.isdir(path):
        raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR), path)
    with contextlib.suppress(FileNotFoundError):
        os.stat(path)
        if not os.path.isfile(path):
            raise OSError(errno.EINVAL, "Not a regular file", path)
    try:
        descriptor, temporary = _make_temporary(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, path) from None
    os.close(descriptor)
    os.unlink(temporary)


def _replace(temporary: str, path: str) -> None:
    """Windows refuses while the aggregator, which is about to exit, has the old file open."""
    for _ in range(_REPLACE_ATTEMPTS - 1):
        with contextlib.suppress(PermissionError):
            return os.replace(temporary, path)
        time.sleep(_SETTLING_S)
    os.replace(temporary, path)


def _put_in_place(temporary: str, block: _Block) -> None:
    run = block.run
    # Windows cannot replace the file while a block that began later keeps the run writing to it.
    if os.name == "nt" and block.path == run.borrowed_path and not run.has_ended:
        run.replacement = temporary
        return
    _replace(temporary, block.path)
    if run.has_ended and run.replacement:
        replacement, run.replacement = run.replacement, ""
        _replace(replacement, run.borrowed_path)


def _copy(block: _Block, until_us: int, descriptor: int) -> None:
    offsets = range(0, os.fstat(block.profile).st_size, _CHUNK_BYTES)
    chunks = (_runs.read_at(block.profile, offset, _CHUNK_BYTES) for offset in offsets)
    with open(descriptor, "wb") as file:
        writer = JoinedWriter(file)
        writer.add_part(chunks, since_us=block.since_us, until_us=until_us)
        writer.finish()


class record:
    """Profiles a block and its workers into a file, under profpython or under stock python.

        with profpython.record("run.profpy") as recording:
            work()
        print(recording.load().text())

    Before the block runs, it raises OSError if the file cannot be written, and RecordError if this
    process cannot be profiled.
    """

    __module__ = "profpython"

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(os.fsdecode(path)).absolute()
        self._block: _Block | None = None

    def __enter__(self: _Self) -> _Self:
        if self._block is not None and self._block.pid == os.getpid():
            raise RecordError(f"{self!r} is already recording")
        path = os.path.realpath(self.path)
        _check_writable(path)
        with contextlib.ExitStack() as undo:
            run, profile = _runs.acquire(path)
            undo.callback(run.release)
            undo.callback(os.close, profile)
            since_us = _mark_us(run)
            if since_us == 0:
                raise RecordError("the profiler does not answer")
            self._block = _Block(os.getpid(), path, run, profile, since_us)
            undo.pop_all()
        return self

    def __exit__(self, *exception: object) -> None:
        block, self._block = self._block, None
        if block is None or block.pid != os.getpid():  # A forked child leaves it to its parent.
            return
        with contextlib.ExitStack() as undo:
            try:
                until_us = self._finish(block.run)
                descriptor, temporary = _make_temporary(block.path)
                undo.callback(os.unlink, temporary)
                _copy(block, until_us, descriptor)
            finally:
                os.close(block.profile)
            _put_in_place(temporary, block)
            undo.pop_all()

    def _finish(self, run: _runs.Run) -> int:
        """Returns the time of the block's end, once the run's profile has all that came before."""
        try:
            until_us = _mark_us(run)
            self._add_sources(run)
        finally:
            run.release()
        if not run.has_ended:
            time.sleep(_SETTLING_S)
            run.mark()
        return until_us

    def _add_sources(self, run: _runs.Run) -> None:
        """For a subclass that knows of code that no file holds."""

    def load(self, *, label: str | None = None, process: int | None = None) -> Profile:
        """As `profpython.load`, once the block has ended."""
        from ._profile import load

        return load(self.path, label=label, process=process)

    def __fspath__(self) -> str:
        return str(self.path)

    def __repr__(self) -> str:
        return f"profpython.record({str(self.path)!r})"
