"""The profilers with options other than their defaults."""

from pathlib import Path

from harness import profiles
from harness.process_tree import Command, Run
from harness.settings import WORKLOADS
from harness.tools import OUTPUT_STEM, Charges, Profpython, PySpy, Scalene, Tool


class Mode(Profpython):
    option: str

    def command(self, script: Path, argument: str, cpu_mode: bool) -> Command:
        return profiles.profpython_command(self.settings, self.option, script, argument)


class Paused(Mode):
    name = "paused"
    option = "--prof-paused"


class Memory(Mode):
    name = "memory"
    option = "--prof-memory"


class Fast(Mode):
    name = "1000-hz"
    option = "--prof-rate=1000"


class Native(Mode):
    name = "native"
    option = "--prof-native"

    def run(self, script: Path, scale: float, folder: Path, cpu_mode: bool = False) -> Run:
        run = super().run(script, scale, folder, cpu_mode)
        # The other workloads may well stay inside the interpreter, whose frames are hidden.
        if script == WORKLOADS["numpy"]:
            functions = profiles.read_json_report(self.settings, folder)["functions"]
            if not any(".so" in Path(function["file"] or "").name for function in functions):
                raise run.error("its profile has no native frame")
        return run


class NativePySpy(PySpy):
    name = "py-spy-native"

    def command(self, script: Path, argument: str, cpu_mode: bool) -> Command:
        executable, verb, *rest = super().command(script, argument, cpu_mode)
        return [executable, verb, "--native", *rest]


class Memray(Tool):
    """With its defaults, under which it sees pymalloc's arenas and not the objects in them."""

    name = package = "memray"
    output_name = f"{OUTPUT_STEM}.bin"

    def command(self, script: Path, argument: str, cpu_mode: bool) -> Command:
        options = ["--quiet", "--follow-fork", "-o", self.output_name]
        return [self.python, "-m", "memray", "run", *options, script, argument]

    def charges(self, folder: Path) -> Charges:
        return iter(())


class ScaleneMemory(Scalene):
    name = "scalene-memory"

    def command(self, script: Path, argument: str, cpu_mode: bool) -> Command:
        options = ["--memory", "-o", self.output_name]
        return [self.python, "-m", "scalene", "run", *options, script, "---", argument]


MODES: list[type[Tool]] = [Paused, Native, Memory, Fast]
PEER_MODES: list[type[Tool]] = [NativePySpy, Memray, ScaleneMemory]
