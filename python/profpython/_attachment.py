"""Attaches the profiler to this very process. runtime/attach/block_link.h has the other side."""

import contextlib
import os
import subprocess
import sys

from ._report_command import RecordError, ReportError, find_command

_SERVES_BLOCK = "--for-block"
_PR_SET_PTRACER = 0x59616D61
_YAMA_SCOPE = "/proc/sys/kernel/yama/ptrace_scope"


def _allow_reading_by(pid: int) -> None:
    """Under Yama only ancestors may read a process, and whom that names. 0 names nobody."""
    if sys.platform == "linux" and os.path.exists(_YAMA_SCOPE):
        with contextlib.suppress(ImportError):
            import ctypes

            ctypes.CDLL(None).prctl(_PR_SET_PTRACER, *map(ctypes.c_ulong, (pid, 0, 0, 0)))


def _start_launcher(path: str, address: str, orders: int) -> "subprocess.Popen[bytes]":
    options = [f"--prof-attach={os.getpid()}", f"--prof-output={path}", "--prof-quiet"]
    environment = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("PROFPYTHON_") or name == "PROFPYTHON_RATE"
    }
    flags = 0
    if sys.platform == "win32":
        flags = subprocess.CREATE_NO_WINDOW
    try:
        return subprocess.Popen(
            [find_command("profpython"), *options, _SERVES_BLOCK, address],
            bufsize=0,
            stdin=orders,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=environment,
            start_new_session=True,  # Out of reach of the terminal's signals.
            creationflags=flags,
        )
    except (OSError, ReportError) as error:
        raise RecordError(f"cannot start profpython: {error}") from None


def _is_own_child(pid: int) -> bool:
    """The first process of a container adopts all orphans, the profiler's too."""
    with contextlib.suppress(ChildProcessError):
        return sys.platform != "win32" and os.waitpid(pid, os.WNOHANG)[0] == 0
    return False


class Attachment:
    """Once it is made, the profiler watches this process and its descendants, and writes `path`."""

    def __init__(self, path: str, address: str) -> None:
        self._leader_pid = 0
        self._adopted_pids: list[int] = []
        with contextlib.ExitStack() as files:
            # The end for reading stays open here too, so that no write can raise SIGPIPE.
            reading, self._orders = os.pipe()
            files.callback(os.close, reading)
            files.callback(os.close, self._orders)
            self._launcher = _start_launcher(path, address, reading)
            assert self._launcher.stdout is not None and self._launcher.stderr is not None
            self._news = files.enter_context(self._launcher.stdout)
            self._errors = files.enter_context(self._launcher.stderr)
            self._files = files.pop_all()
        try:
            if not self._await_watchers():
                raise RecordError(self._stop() or "the profiler cannot read this process")
        except BaseException:
            self.stop()  # After Ctrl-C too: until the profiler has ended, its address is taken.
            raise

    def _await_watchers(self) -> bool:
        self._leader_pid = int(self._news.readline() or 0)
        self._launcher.wait()  # It has left the leader behind as an orphan.
        if self._leader_pid == 0:
            return False
        _allow_reading_by(self._leader_pid)
        os.write(self._orders, b"\n")
        aggregator_pid = int(self._news.readline() or 0)
        helpers = filter(None, (self._leader_pid, aggregator_pid))
        self._adopted_pids = [pid for pid in helpers if _is_own_child(pid)]
        return aggregator_pid != 0

    def _stop(self) -> str:
        os.write(self._orders, b"\n\n")  # The leader may still be waiting for its first order.
        errors = self._errors.read().decode(errors="replace")
        self._launcher.wait()
        for pid in self._adopted_pids:
            with contextlib.suppress(ChildProcessError):
                os.waitpid(pid, 0)
        return errors.replace("profpython: ", "").strip()

    def _close(self) -> None:
        self._files.close()
        if self._leader_pid != 0:
            _allow_reading_by(0)

    def stop(self) -> None:
        """Returns when the profile is whole."""
        try:
            self._stop()
        finally:
            self._close()

    def leave_to_parent(self) -> None:
        """For a forked child, which must not keep the profiler going once its parent has ended."""
        self._files.close()
        _allow_reading_by(self._leader_pid)
