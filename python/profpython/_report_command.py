"""Finds and runs the commands that were installed with this package."""

import os
import shutil
import subprocess
import sysconfig
from pathlib import Path

from ._runtime import private_folder

_LEVELS_BELOW_PREFIX = 4  # As in PREFIX/lib/python3.12/site-packages/profpython.


class ReportError(Exception):
    """A profile could not be read. The message names the cause."""


class RecordError(RuntimeError):
    """A block cannot be recorded. The message names the cause."""


def find_command(name: str) -> str:
    prefixes = list(Path(__file__).absolute().parents[1 : _LEVELS_BELOW_PREFIX + 1])
    if private_folder:
        prefixes[:0] = Path(private_folder).parents[1:2]
    folders = [str(prefix / folder) for prefix in prefixes for folder in ("bin", "Scripts")]
    folders.append(sysconfig.get_path("scripts"))
    path = shutil.which(name, path=os.pathsep.join(folders)) or shutil.which(name)
    if path is None:
        raise ReportError(
            f"cannot find {name} beside this package or on PATH; reinstall profpython"
        )
    return path


def run_report(*arguments: str) -> str:
    result = subprocess.run(
        [find_command("profpython-report"), *arguments],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    if result.returncode != 0:
        cause = result.stderr.strip().replace("profpython-report: ", "")
        raise ReportError(cause or f"profpython-report ended with status {result.returncode}")
    return result.stdout
