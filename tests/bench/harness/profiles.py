"""Records and reads profpython's profiles. docs/profile-format.md describes the records."""

import enum
import json
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgpack  # type: ignore[import-untyped]

from harness.failures import MeasurementError
from harness.process_tree import Command, run_command
from harness.settings import Settings

PROFILE_NAME = "run.profpy"
DEFLATE_LEVEL = 2  # As in profiler/aggregator/writer/compressor.c.
PIECE_HEAD_BYTES = 4


class Record(enum.IntEnum):
    HEADER = 0
    FILE = 1
    FUNCTION = 3
    STACK = 4
    PROCESS = 5
    THREAD = 6
    SAMPLES = 7
    THREAD_END = 8
    USAGE = 9
    PROCESS_END = 10
    CHECKPOINT = 11
    RUN_END = 12
    CONTEXT = 17


@dataclass(frozen=True)
class Checkpoint:
    time_s: float
    size_bytes: int
    compressed_bytes: int  # The size if each write were compressed, as after a file's first MiB.


def profpython_command(settings: Settings, *arguments: str | Path) -> Command:
    """Records into the working folder."""
    return [settings.profpython, f"--prof-output={PROFILE_NAME}", *arguments]


def profile_in(folder: Path) -> Path:
    path = folder / PROFILE_NAME
    if not path.exists():
        raise MeasurementError("profpython wrote no profile")
    return path


def read_json_report(settings: Settings, folder: Path) -> Any:
    command: Command = [settings.profpython_report, profile_in(folder), "--format=json"]
    return json.loads(run_command(settings, command, folder).checked().output)


def read_checkpoints(folder: Path) -> list[Checkpoint]:
    checkpoints = []
    deflater = zlib.compressobj(DEFLATE_LEVEL, wbits=-zlib.MAX_WBITS)
    compressed_bytes = 0
    with profile_in(folder).open("rb") as file:
        records = msgpack.Unpacker(file)
        for record in records:
            packed = msgpack.packb(record)
            if record[0] != Record.CHECKPOINT:
                compressed_bytes += len(deflater.compress(packed))
                continue
            piece = deflater.flush(zlib.Z_SYNC_FLUSH)
            compressed_bytes += PIECE_HEAD_BYTES + len(piece) + len(packed)
            checkpoints.append(Checkpoint(record[1] / 1e6, records.tell(), compressed_bytes))
    return checkpoints
