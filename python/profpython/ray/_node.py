"""What runs on each node. Ray sends this module by value, so it imports only the standard library:
a node where profpython is not installed can still say so."""

import os
import shutil
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Literal

State = Literal["complete", "recording", "cut off", "unreadable"]
# The profiles (path, size in bytes, state), and why they may not be all.
Listing = tuple[list[tuple[str, int, State]], str | None]

# A run that is just ending, or is short of CPU time, can seem cut off.
_FLUSH_ATTEMPTS = 3
_FLUSH_PAUSE_S = 0.1
_PARALLEL_FLUSHES = 4


def _flush(reporter: Path, profile: Path) -> State:
    """Has a live run write out all that it was sent, and checks the file."""
    for _ in range(_FLUSH_ATTEMPTS):
        result = subprocess.run(
            [reporter, "--view=processes", profile],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            check=False,
        )
        if result.returncode != 0:
            return "unreadable"
        if b"still recording" in result.stderr:
            return "recording"
        if b"is incomplete" not in result.stderr:
            return "complete"
        time.sleep(_FLUSH_PAUSE_S)
    return "cut off"


def _find_reporter(folder: Path) -> Path:
    launchers = (note.read_bytes().removesuffix(b"\n") for note in folder.glob("*.launcher"))
    return Path(os.fsdecode(next(filter(None, launchers)))).resolve().with_name("profpython-report")


class Collector:
    """An actor that hands over what worker.sh has gathered in the job's folder on its node."""

    def __init__(self) -> None:
        folder = os.environ.get("PROFPYTHON_RAY_FOLDER")
        self._folder = Path(folder) if folder else None

    def list_profiles(self) -> Listing:
        if self._folder is None:
            return [], "Ray starts its workers in another way, such as a container or uv run"
        folder = self._folder
        if not folder.exists():
            # Either the job had no worker here, or none could make the folder.
            try:
                folder.mkdir(mode=0o700)
            except OSError:
                return [], "no profile can be written there"
        problem = None
        if (folder / "unprofiled").exists():
            problem = "profpython is not installed for its Python, or its disk is full"
        paths = sorted(folder.glob("*.profpy"))
        with ThreadPoolExecutor(_PARALLEL_FLUSHES) as pool:
            states = list(pool.map(lambda path: _flush(_find_reporter(folder), path), paths))
        return [
            (str(path), path.stat().st_size, state)
            for path, state in zip(paths, states, strict=True)
        ], problem

    def clock_ns(self) -> int:
        return time.time_ns()

    def read(self, path: str, offset: int, size: int) -> bytes:
        with open(path, "rb") as file:
            file.seek(offset)
            return file.read(size)

    def remove(self) -> None:
        if self._folder is not None:
            shutil.rmtree(self._folder, ignore_errors=True)
