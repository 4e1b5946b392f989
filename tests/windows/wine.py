"""The end-to-end tests' runner, for Windows programs under Wine. pytest itself runs on Linux."""

import shutil
from pathlib import Path

from harness import Build, Report, Runner, wait_until

CASES = Path(__file__).parent / "programs" / "windows_cases.py"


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
        unmeasured = {"TRUTH_FILE": None, "WORK_PIECE_S": 0.005, "WORK_SCALE": 0.05, **(env or {})}
        return self.run([self.build.python, *arguments], env=unmeasured, **settings)

    def report(self, profile=None):
        """Its files are named as on Linux."""
        report = super().report(profile)
        for row in report["functions"] + report["lines"]:
            if (row["file"] or "").startswith("Z:\\"):
                row["file"] = row["file"][2:].replace("\\", "/")
        return Report(report)

    def truth_text(self):
        return "".join(log.read_text() for log in self.truth_folder.iterdir())

    def final_report(self, profile=None):
        """The report once the run's last process has gone."""
        wait_until(lambda: self.report(profile)["complete"], "the run to end")
        return self.report(profile)
