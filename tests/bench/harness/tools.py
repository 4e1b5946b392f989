"""The profilers: how each is started at 100 Hz, and how its output is read.

Each follows subprocesses and threads if it has an option for that, and writes its rawest format.
"""

import abc
import json
import shutil
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path

from harness import machine, profiles, web_load
from harness.failures import MISSING, MeasurementError
from harness.process_tree import Command, ProcessTree, Run
from harness.settings import WORKLOADS, Settings

RATE_HZ = 100
INTERVAL_S = 1 / RATE_HZ
OUTPUT_STEM = "profile"

# The seconds that a tool charges to functions of some name, as the innermost Python frame.
Charges = Iterator[tuple[str, float]]


class Tool(abc.ABC):
    name: str
    package: str
    output_name = f"{OUTPUT_STEM}.txt"

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.python = settings.python  # The stock interpreter that it is compared with.

    def version(self) -> str:
        """Raises MeasurementError if the tool is missing."""
        version = machine.package_version(self.python, self.package)
        if version is None:
            raise MeasurementError(f"{self.package} is not installed", label=MISSING)
        return version

    @abc.abstractmethod
    def command(self, script: Path, argument: str, cpu_mode: bool) -> Command:
        """`cpu_mode` asks for CPU time from a tool that measures wall time by default."""

    @abc.abstractmethod
    def charges(self, folder: Path) -> Charges: ...

    def check(self, run: Run, folder: Path) -> None:
        run.checked()
        self.check_output(run, folder)

    def check_output(self, run: Run, folder: Path) -> None:
        if not (folder / self.output_name).exists():
            raise run.error("it wrote no profile")

    def run(self, script: Path, scale: float, folder: Path, cpu_mode: bool = False) -> Run:
        with ProcessTree(self.settings, self.command(script, str(scale), cpu_mode), folder) as tree:
            if script == WORKLOADS["web"]:
                web_load.load_and_stop(tree, folder, scale)
            run = tree.finish()
        run.result()
        self.check(run, folder)
        return run

    def seconds_by_function(self, folder: Path) -> dict[str, float]:
        seconds: dict[str, float] = defaultdict(float)
        try:
            for function, charge_s in self.charges(folder):
                seconds[function] += charge_s
        except (KeyError, IndexError, ValueError) as error:
            raise MeasurementError(f"its output could not be read: {error!r}") from error
        return dict(seconds)

    def executable(self, name: str) -> str:
        path = shutil.which(name, path=self.python.parent)
        if path is None:
            raise MeasurementError(f"there is no {name} beside the interpreter", label=MISSING)
        return path


def collapsed_charges(folder: Path, name_of: Callable[[str], str], unit_s: float) -> Charges:
    """Reads lines of the form `outer;inner COUNT`, from the files of all processes."""
    for path in folder.glob(f"{OUTPUT_STEM}*.txt"):
        for line in path.read_text(errors="replace").splitlines():
            stack, _, count = line.rpartition(" ")
            if count.isdigit() and not line.startswith("#"):
                yield name_of(stack.rpartition(";")[2]), int(count) * unit_s


def middle_field(frame: str) -> str:
    """The name in `file:name:line`."""
    return frame.rpartition(":")[0].rpartition(":")[2]


class Stock(Tool):
    """No profiler. Against itself, it shows the noise."""

    name = "stock"

    def __init__(self, settings: Settings, python: Path | None = None) -> None:
        super().__init__(settings)
        self.python = python or settings.python

    def version(self) -> str:
        return ""

    def command(self, script: Path, argument: str, cpu_mode: bool) -> Command:
        return [self.python, script, argument]

    def check_output(self, run: Run, folder: Path) -> None:
        pass

    def charges(self, folder: Path) -> Charges:
        return iter(())


class Profpython(Tool):
    name = "profpython"
    output_name = profiles.PROFILE_NAME

    def version(self) -> str:
        return ""

    def command(self, script: Path, argument: str, cpu_mode: bool) -> Command:
        return profiles.profpython_command(
            self.settings, f"--prof-rate={RATE_HZ}", script, argument
        )

    def charges(self, folder: Path) -> Charges:
        for function in profiles.read_json_report(self.settings, folder)["functions"]:
            yield function["name"], function["self_cpu_s"]


class PySpy(Tool):
    """Leaves out idle threads by default, which is its CPU mode."""

    name = package = "py-spy"

    def command(self, script: Path, argument: str, cpu_mode: bool) -> Command:
        options = [f"--rate={RATE_HZ}", "--subprocesses", "--format=raw", "-o", self.output_name]
        return [self.executable("py-spy"), "record", *options, "--", self.python, script, argument]

    def check(self, run: Run, folder: Path) -> None:
        # After writing a good profile it may fail to reap the program, and exit with status 1.
        self.check_output(run, folder)

    def charges(self, folder: Path) -> Charges:
        return collapsed_charges(folder, lambda frame: frame.partition(" (")[0], INTERVAL_S)


class Austin(Tool):
    name = "austin"
    package = "austin-dist"

    def command(self, script: Path, argument: str, cpu_mode: bool) -> Command:
        options = [f"--interval={1_000_000 // RATE_HZ}", "--children", "-o", self.output_name]
        # By default it gives up on a program that takes 100 ms to start.
        options.append("--timeout=2s")
        if cpu_mode:
            options.append("--sleepless")
        return [self.executable("austin"), *options, self.python, script, argument]

    def charges(self, folder: Path) -> Charges:
        return collapsed_charges(folder, middle_field, unit_s=1e-6)


class Scalene(Tool):
    name = package = "scalene"
    output_name = f"{OUTPUT_STEM}.json"

    def command(self, script: Path, argument: str, cpu_mode: bool) -> Command:
        options = ["--cpu-only", f"--cpu-sampling-rate={INTERVAL_S}", "-o", self.output_name]
        if cpu_mode:
            options.append("--use-virtual-time")
        return [self.python, "-m", "scalene", "run", *options, script, "---", argument]

    def charges(self, folder: Path) -> Charges:
        """It gives percentages of the elapsed time. Its "system" share is time off the CPU."""
        profile = json.loads((folder / self.output_name).read_text())
        for file in profile.get("files", {}).values():
            for function in file["functions"]:
                percent = function["n_cpu_percent_python"] + function["n_cpu_percent_c"]
                yield function["line"], percent / 100 * profile["elapsed_time_sec"]


class Pyinstrument(Tool):
    """Has no CPU mode, and follows neither threads nor processes."""

    name = package = "pyinstrument"
    output_name = f"{OUTPUT_STEM}.json"

    def command(self, script: Path, argument: str, cpu_mode: bool) -> Command:
        options = [f"--interval={INTERVAL_S}", "--renderer=pyisession", "-o", self.output_name]
        return [self.python, "-m", "pyinstrument", *options, script, argument]

    def charges(self, folder: Path) -> Charges:
        session = json.loads((folder / self.output_name).read_text())
        for stack, seconds in session["frame_records"]:
            frames = [frame for frame in stack if "\0<built-in>\0" not in frame]
            yield frames[-1].partition("\0")[0], seconds


class StandardSampler(Tool):
    """The sampler in the standard library of Python 3.15, which profiles only that version."""

    name = "profiling.sampling"

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.python = settings.python315 or settings.python

    def version(self) -> str:
        code = "import platform, profiling.sampling; print(platform.python_version())"
        version = machine.output_of([self.python, "-c", code])
        if version is None:
            raise MeasurementError("it needs Python 3.15: see --python315", label=MISSING)
        return version

    def command(self, script: Path, argument: str, cpu_mode: bool) -> Command:
        options = [f"--sampling-rate={RATE_HZ}", "--all-threads", "--subprocesses", "--collapsed"]
        options += ["-o", self.output_name, "--mode=cpu" if cpu_mode else "--mode=wall"]
        return [self.python, "-m", "profiling.sampling", "run", *options, script, argument]

    def charges(self, folder: Path) -> Charges:
        return collapsed_charges(folder, middle_field, INTERVAL_S)


PEERS: list[type[Tool]] = [PySpy, Austin, Scalene, Pyinstrument, StandardSampler]
TOOLS: list[type[Tool]] = [Stock, Profpython, *PEERS]


def selected_tools(settings: Settings) -> list[Tool]:
    return [kind(settings) for kind in TOOLS if kind.name in settings.tools]
