"""The end-to-end tests' runner, for Windows programs under Wine. pytest itself runs on Linux."""

import shutil
from pathlib import Path

from harness import Build, Report, Runner

CASES = Path(__file__).parent / "programs" / "windows_cases.py"
# Under Wine a thread's CPU clock moves in steps of 10 ms, for the program and the profiler alike.
COARSE_CLOCK = {"relative": 0.15, "absolute": 0.04}


def windows_path(path):
    return "Z:" + str(path).replace("/", "\\")


class WindowsBuild(Build):
    is_sanitized = False

    def __init__(self, folder, python):
        self.folder = folder
        self.launcher = folder / "profpython.exe"
        self.reporter = folder / "profpython-report.exe"
        self.python = python


class WineRunner(Runner):
    """A command whose name ends in .exe runs under Wine, with its absolute paths on drive Z."""

    def __init__(self, build, base):
        super().__init__(build, base)
        self.truth_folder = self.base / "truths"
        self.truth_folder.mkdir()
        self.environment["TRUTH_FILE"] = str(self.truth_folder / "{pid}")

    def start(self, command, env=None, **settings):
        if str(command[0]).endswith(".exe"):
            command = [
                shutil.which("wine"),
                *(
                    windows_path(w) if isinstance(w, Path) and w.is_absolute() else w
                    for w in command
                ),
            ]
        return super().start(command, env, **settings)

    def stock(self, *arguments, env=None, **settings):
        unlogged = {"TRUTH_FILE": None, **(env or {})}
        return self.run([self.build.python, *arguments], env=unlogged, **settings)

    def report(self, profile=None):
        """Its files are named as on Linux."""
        report = super().report(profile)
        for row in report["functions"] + report["lines"]:
            if (row["file"] or "").startswith("Z:\\"):
                row["file"] = row["file"][2:].replace("\\", "/")
        return Report(report)

    def truth_text(self):
        return "".join(log.read_text() for log in self.truth_folder.iterdir())

    def assert_cpu_matches_truth(self, report=None, **tolerance):
        super().assert_cpu_matches_truth(report, **{**COARSE_CLOCK, **tolerance})
