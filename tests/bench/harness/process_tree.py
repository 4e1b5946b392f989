"""Runs a command, and accounts for every process that it leaves behind.

The caller becomes a subreaper, so that detached processes such as the aggregator fall to it. It
must have no other children, and so runs one tree at a time.
"""

import contextlib
import ctypes
import json
import os
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness import kernel
from harness.failures import MeasurementError
from harness.settings import Settings

Command = Sequence[str | Path]

PR_SET_CHILD_SUBREAPER = 36
RESULT_PREFIX = "RESULT "
POLL_INTERVAL_S = 0.05
ANSWER_POLL_INTERVAL_S = 0.005


@dataclass(frozen=True)
class Exit:
    """A process that was reaped. Its figures include the children that it waited for."""

    name: str
    status: int
    wall_s: float  # Since the command was started.
    cpu_s: float
    peak_rss_bytes: int


@dataclass(frozen=True)
class Run:
    root: Exit
    orphans: list[Exit]
    output: str
    errors: str

    @property
    def cpu_s(self) -> float:
        return self.root.cpu_s + sum(orphan.cpu_s for orphan in self.orphans)

    def aggregator(self) -> Exit:
        for orphan in self.orphans:
            if orphan.name == kernel.AGGREGATOR_NAME:
                return orphan
        raise self.error("no aggregator ran")

    def result(self) -> Any:
        """What the program printed to show that it did its work."""
        line = find_result_line(self.output)
        if line is None:
            raise self.error("the program did not finish")
        return json.loads(line)

    def checked(self) -> "Run":
        if self.root.status != 0:
            raise self.error(f"exit status {self.root.status}")
        return self

    def error(self, problem: str) -> MeasurementError:
        last_lines = (self.errors.strip() or self.output.strip()).splitlines()[-1:]
        return MeasurementError(": ".join([problem, *last_lines])[:300])


def find_result_line(output: str) -> str | None:
    for line in output.splitlines(keepends=True):
        if line.startswith(RESULT_PREFIX) and line.endswith("\n"):
            return line.removeprefix(RESULT_PREFIX)
    return None


@contextlib.contextmanager
def scratch_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="profpython-bench-") as name:
        yield Path(name)


def become_subreaper() -> None:
    if ctypes.CDLL(None, use_errno=True).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) != 0:
        raise OSError(ctypes.get_errno(), "cannot become a subreaper")


def kill_descendants() -> None:
    for pid in kernel.descendants():
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)


class ProcessTree:
    """A running command. Leaving the `with` block kills whatever is left of it."""

    def __init__(self, settings: Settings, command: Command, folder: Path, extra_s: float = 0):
        """The tree is killed after the settings' timeout plus `extra_s`."""
        self._timeout_s = settings.timeout_s + extra_s
        self._has_timed_out = False
        self._exits: dict[int, Exit] = {}
        self._output_path = folder / "stdout"
        self._errors_path = folder / "stderr"
        environment = settings.environment()
        become_subreaper()
        with self._output_path.open("wb") as output, self._errors_path.open("wb") as errors:
            self._start_s = time.perf_counter()
            self._process = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=errors,
                cwd=folder,
                env=environment,
            )
        self.pid = self._process.pid
        signal.signal(signal.SIGALRM, self._time_out)
        # It repeats, to catch a process that was forked during the killing.
        signal.setitimer(signal.ITIMER_REAL, self._timeout_s, 1)

    def __enter__(self) -> "ProcessTree":
        return self

    def __exit__(self, *_: object) -> None:
        if self._process.returncode is None:
            kill_descendants()
            self._reap_all()
        signal.setitimer(signal.ITIMER_REAL, 0)

    def is_running(self) -> bool:
        return os.waitid(os.P_PID, self.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT) is None

    def wait_for_result(self, offset: int = 0, poll_interval_s: float = POLL_INTERVAL_S) -> Any:
        """The result of a program that prints it, after `offset` bytes, and then runs on."""
        while True:
            output = self._output_path.read_bytes()[offset:].decode(errors="replace")
            if (line := find_result_line(output)) is not None:
                return json.loads(line)
            if not self.is_running():
                raise self.finish().error("the program ended early")
            time.sleep(poll_interval_s)

    def ask(self) -> Any:
        """The result that the program prints in answer to a line of input."""
        assert self._process.stdin is not None
        offset = self._output_path.stat().st_size
        with contextlib.suppress(BrokenPipeError):
            os.write(self._process.stdin.fileno(), b"\n")
        return self.wait_for_result(offset, ANSWER_POLL_INTERVAL_S)

    def finish(self) -> Run:
        """Ends the standard input, and waits for the last process."""
        self._reap_all()
        if self._has_timed_out:
            limit = f"{self._timeout_s:.0f} s"
            raise MeasurementError(f"killed after {limit}", label=f"over {limit}")
        return Run(
            root=self._exits[self.pid],
            orphans=[ended for pid, ended in self._exits.items() if pid != self.pid],
            output=self._output_path.read_text(errors="replace"),
            errors=self._errors_path.read_text(errors="replace"),
        )

    def _time_out(self, *_: object) -> None:
        self._has_timed_out = True
        kill_descendants()

    def _reap_all(self) -> None:
        assert self._process.stdin is not None
        self._process.stdin.close()
        with contextlib.suppress(ChildProcessError):
            while ended := os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOWAIT):
                self._exits[ended.si_pid] = self._reap(ended.si_pid)
        self._process.returncode = self._exits[self.pid].status

    def _reap(self, pid: int) -> Exit:
        wall_s = time.perf_counter() - self._start_s
        name = kernel.name_of(pid)
        _, status, usage = os.wait4(pid, 0)
        return Exit(
            name=name,
            status=os.waitstatus_to_exitcode(status),
            wall_s=wall_s,
            cpu_s=usage.ru_utime + usage.ru_stime,
            peak_rss_bytes=usage.ru_maxrss * 1024,
        )


def run_command(settings: Settings, command: Command, folder: Path, extra_s: float = 0) -> Run:
    with ProcessTree(settings, command, folder, extra_s) as tree:
        return tree.finish()
