"""Runs programs under stock python and under profpython, and reads what was recorded."""

import contextlib
import functools
import json
import os
import platform
import re
import selectors
import signal
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path
from typing import NamedTuple

PROGRAMS = Path(__file__).parent / "programs"
SCENARIOS = Path(__file__).parent / "scenarios"
STOCK = sys.executable

# Only a hang reaches this: no test asserts how long something takes. On a busy machine, a pool
# under Wine can take minutes.
TIMEOUT_S = 300
KERNEL = tuple(map(int, re.findall(r"\d+", platform.release())[:2]))  # Major and minor.
# Between two samples, at the default rate.
INTERVAL_S = 0.01
# A hypervisor may hold a core back for this long. The kernel can count that as the thread's CPU
# time, and all of it goes to one sample.
STALL_S = 0.1
RELATIVE_ERROR = 0.10
ABSOLUTE_ERROR_S = 0.03
MESSAGE_PREFIX = "profpython: "

_HIDDEN_PREFIXES = ("PROFPYTHON_", "PYTHON", "PYTEST_", "COVERAGE_", "CONDA_", "MAKE")
_HIDDEN_NAMES = {"VIRTUAL_ENV", "NO_COLOR", "FORCE_COLOR", "COLUMNS", "LINES", "MFLAGS"}


def program(name):
    return PROGRAMS / f"{name}.py"


def line_of(path, marker):
    """The number of the one line of a program that holds `marker`."""
    lines = Path(path).read_text().splitlines()
    (number,) = [number for number, text in enumerate(lines, 1) if marker in text]
    return number


def is_close(measured, truth, relative=RELATIVE_ERROR, absolute=ABSOLUTE_ERROR_S):
    return abs(measured - truth) <= relative * truth + absolute


def wait_until(condition, what):
    """Polls until `condition` returns something true, and returns that."""
    deadline, pause_s = time.monotonic() + TIMEOUT_S, 0.005
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(pause_s)
        pause_s = min(2 * pause_s, 0.1)
    return result


def all_pids():
    return [int(name) for name in os.listdir("/proc") if name.isdigit()]


def aggregator_of(profile):
    """The pid of the aggregator that holds this profile open, or None."""
    wanted = os.path.realpath(profile)
    for pid in all_pids():
        with contextlib.suppress(OSError):
            if not Path(f"/proc/{pid}/comm").read_bytes().startswith(b"profpython-aggr"):
                continue
            for link in Path(f"/proc/{pid}/fd").iterdir():
                with contextlib.suppress(OSError):
                    if os.readlink(link) == wanted:
                        return pid
    return None


class Build:
    def __init__(self, folder):
        self.folder = folder
        self.launcher = folder / "profpython"
        self.reporter = folder / "profpython-report"
        self.site_packages = folder.parent / "lib/profpython/site-packages"

    @functools.cached_property
    def is_sanitized(self):
        return b"__asan_init" in self.reporter.read_bytes()


class Outcome(NamedTuple):
    status: int
    stdout: str
    stderr: str

    @property
    def messages(self):
        """The lines of stderr that profpython wrote in its own name."""
        return [line for line in self.stderr.splitlines() if line.startswith(MESSAGE_PREFIX)]

    def succeeded(self):
        assert self.status == 0, self.stderr
        return self

    def json(self):
        return json.loads(self.succeeded().stdout)


class Report(dict):
    """The JSON report. A function is named by the last part of its qualified name."""

    def seconds(self, function, field="total_cpu_s"):
        """A report has a field only once the run has measured it."""
        rows = [row for row in self["functions"] if row["name"].rpartition(".")[2] == function]
        return sum(row.get(field, 0) for row in rows)

    def line_seconds(self, path, marker, field="cpu_s"):
        """The time of the line of a program that holds `marker`.

        A report has a field only once the run has measured it.
        """
        place = (str(path), line_of(path, marker))
        rows = [row for row in self["lines"] if (row["file"], row["line"]) == place]
        return sum(row.get(field, 0) for row in rows)


class Process(subprocess.Popen):
    """A command in a session of its own, whose three standard streams are text pipes by default."""

    def __init__(self, command, **settings):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        super().__init__(
            [str(word) for word in command],
            **{**pipes, "start_new_session": True, **settings},
            encoding="utf-8",
            errors="surrogateescape",
        )

    def read_line(self):
        """The next line of stdout, read so that `finish` still gets the rest."""
        line = b""
        with selectors.DefaultSelector() as selector:
            selector.register(self.stdout, selectors.EVENT_READ)
            while selector.select(TIMEOUT_S):
                if (byte := os.read(self.stdout.fileno(), 1)) in (b"", b"\n"):
                    return line.decode(errors="surrogateescape")
                line += byte
        raise subprocess.TimeoutExpired(self.args, TIMEOUT_S, line)

    def write_line(self, text=""):
        print(text, file=self.stdin, flush=True)

    def finish(self, input=None):
        """Closes stdin, and waits for the process and for all that share its output."""
        stdout, stderr = self.communicate(input, timeout=TIMEOUT_S)
        return Outcome(self.returncode, stdout, stderr)

    def discard(self):
        if self.returncode is None:  # Not yet reaped, so the number is still this group's.
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self.pid, signal.SIGKILL)
        with contextlib.suppress(BrokenPipeError):
            self.__exit__(None, None, None)


class Runner:
    """Runs commands in `folder`, with a clean environment, and ends any that a test leaves running.

    Every method that starts a command takes `env` (variables to add, or with None to remove), and
    the keywords of subprocess.Popen. Those that also wait for it take `input`.
    """

    def __init__(self, build, base):
        self.build = build
        self.launcher = build.launcher
        self.base = base.resolve()
        self.folder = self.base / "work"
        self.folder.mkdir()
        self.profile = self.base / "run.profpy"
        self.truth_log = self.base / "truth"
        self.environment = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(_HIDDEN_PREFIXES) and name not in _HIDDEN_NAMES
        }
        self.environment["TRUTH_FILE"] = str(self.truth_log)
        self._clean_up = contextlib.ExitStack()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._clean_up.close()

    def asan_option(self, option):
        """An `env` that adds to the caller's ASAN_OPTIONS."""
        return {"ASAN_OPTIONS": f"{self.environment.get('ASAN_OPTIONS', '')}:{option}"}

    def start(self, command, env=None, **settings):
        merged = {**self.environment, **(env or {})}
        environment = {name: str(value) for name, value in merged.items() if value is not None}
        process = Process(command, env=environment, **{"cwd": self.folder, **settings})
        self._clean_up.callback(process.discard)
        return process

    def run(self, command, input=None, **settings):
        return self.start(command, **settings).finish(input)

    def command(self, *arguments, quiet=True):
        """The command that records into `self.profile`. Arguments may begin with --prof options."""
        options = [f"--prof-output={self.profile}", *(["--prof-quiet"] if quiet else [])]
        return [self.launcher, *options, *arguments]

    def stock(self, *arguments, under=(), env=None, **settings):
        """`under` is a command that prepares something, then executes the rest."""
        unmeasured = {"TRUTH_FILE": os.devnull}
        if "WORK_PIECE_S" in self.environment:
            unmeasured.update(WORK_PIECE_S=0.005, WORK_SCALE=0.05)
        return self.run([*under, STOCK, *arguments], env={**unmeasured, **(env or {})}, **settings)

    def profiled(self, *arguments, under=(), quiet=True, **settings):
        self.truth_log.write_text("")
        return self.run([*under, *self.command(*arguments, quiet=quiet)], **settings)

    def same_as_stock(self, *arguments, options=(), status=0, **settings):
        """Asserts that python ends with `status`, and that profpython does and prints the same."""
        expected = self.stock(*arguments, **settings)
        assert expected.status == status, f"under stock python: {expected.stderr}"
        outcome = self.profiled(*options, *arguments, **settings)
        assert outcome.stderr == expected.stderr
        assert outcome.status == expected.status
        assert outcome.stdout == expected.stdout
        return outcome

    def record(self, *arguments, **settings):
        """Profiles a program that must succeed, and returns its report."""
        self.profiled(*arguments, **settings).succeeded()
        return self.report()

    def record_until(self, condition, what, *arguments, under=(), **settings):
        """Profiles a program that prints a line and then goes on until its stdin is closed.

        That happens once `condition` holds for a report of the run. Returns the final report.
        """
        process = self.start([*under, *self.command(*arguments)], **settings)
        process.read_line()
        wait_until(lambda: condition(self.report()) or process.poll() is not None, what)
        process.finish().succeeded()
        report = self.report()
        assert condition(report), f"the final report lacks {what}"
        return report

    def run_reporter(self, *arguments, **settings):
        return self.run([self.build.reporter, *arguments], **settings)

    def report(self, profile=None):
        return Report(self.run_reporter(profile or self.profile, "--format=json").json())

    def label_report(self, label):
        return Report(self.run_reporter(self.profile, "--format=json", f"--label={label}").json())

    def wait_for_root(self):
        """A program starts, and may print, before it has reached its aggregator."""
        wait_until(lambda: self.profile.exists() and self.report()["processes"], "the root")

    def final_report(self, profile=None):
        """The report once the run's last process, and so its aggregator, has gone."""
        wait_until(lambda: not aggregator_of(profile or self.profile), "the run to end")
        return self.report(profile)

    def truth_text(self):
        return self.truth_log.read_text()

    def truth_entries(self):
        """Names, seconds and pids, as the last profiled program logged them (see _truth.py)."""
        lines = self.truth_text().splitlines()
        return [(name, float(value), int(pid)) for name, value, pid in map(str.split, lines)]

    def truth(self):
        """The sum of those seconds, by name."""
        seconds = Counter()
        for name, value, _pid in self.truth_entries():
            seconds[name] += value
        return seconds

    def assert_cpu_matches_truth(self, report=None, **tolerance):
        """This judges samples against real time. The tests in this folder use `work` instead."""
        report = report or self.report()
        truth = self.truth()
        assert truth, "the program logged no CPU time"
        for name, used in truth.items():
            measured = report.seconds(name)
            assert is_close(measured, used, **tolerance), (
                f"{name} used {used:.3f} s, and the profile says {measured:.3f} s"
            )
