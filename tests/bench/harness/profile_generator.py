"""Writes profiles of any length over one fixed set of stacks.

A checkpoint's checksum covers only the bytes since the one before. So a few blocks of samples are
checksummed once, and written again and again.
"""

import random
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import msgpack  # type: ignore[import-untyped]

from harness.profiles import Record

FILES = 100
FUNCTIONS = 2000
STACKS = 20_000
PROCESSES = 10
RATE_HZ = 100
DISTINCT_BLOCKS = 50  # Each is one second of the run.
SECOND_US = 1_000_000

FORMAT_VERSION = 2
USER_CODE, INSTALLED_PACKAGE = 0, 1
ROOT, SPAWNED = 0, 1
EXITED = 1
FNV_OFFSET_BASIS = 2166136261
FNV_PRIME = 16777619


@dataclass(frozen=True)
class Block:
    data: bytes
    checksum: int

    @classmethod
    def of(cls, records: list[list[object]]) -> "Block":
        data = b"".join(map(msgpack.packb, records))
        checksum = FNV_OFFSET_BASIS
        for byte in data:
            checksum = (checksum ^ byte) * FNV_PRIME & 0xFFFFFFFF
        return cls(data, checksum)

    def with_checkpoint(self, time_us: int) -> bytes:
        return self.data + bytes(msgpack.packb([Record.CHECKPOINT, time_us, 0, self.checksum]))


def opening(generator: random.Random, processes: int) -> Block:
    records: list[list[object]] = [
        [Record.HEADER, b"profpy", FORMAT_VERSION, 0, RATE_HZ, b"host", b"3.14.0", b"/app", b""]
    ]
    for file in range(FILES):
        origin = INSTALLED_PACKAGE if file % 2 else USER_CODE
        records.append([Record.FILE, b"/app/module_%d.py" % file, origin])
    for function in range(1, FUNCTIONS + 1):
        records.append([Record.FUNCTION, function % FILES + 1, function, b"task_%d" % function])
    for stack in range(1, STACKS + 1):
        # A parent among the newest half of the stacks makes them about 30 frames deep.
        parent = generator.randrange(stack // 2, stack)
        function = generator.randint(1, FUNCTIONS)
        records.append([Record.STACK, parent, function, function + generator.randrange(10)])
        records.append([Record.CONTEXT, stack])
    for process in range(1, processes + 1):
        parent, origin = (0, ROOT) if process == 1 else (1, SPAWNED)
        records.append([Record.PROCESS, parent, 1000 + process, 0, origin, b"python\0app.py\0"])
        records.append([Record.THREAD, process, 1000 + process, 0])
    return Block.of(records)


def second_of_samples(generator: random.Random, processes: int) -> Block:
    interval_us = SECOND_US // RATE_HZ
    records: list[list[object]] = []
    for thread in range(1, processes + 1):
        numbers = []
        for _ in range(RATE_HZ):
            numbers += [generator.randint(1, STACKS), interval_us, interval_us]
        records.append([Record.SAMPLES, thread, numbers])
    return Block.of(records)


def closing(seconds: int, processes: int) -> Block:
    end_us = seconds * SECOND_US
    records: list[list[object]] = []
    for process in range(1, processes + 1):
        records.append([Record.THREAD_END, process])
        records.append([Record.USAGE, process, end_us, end_us, 0, 0, seconds * RATE_HZ, 0])
        records.append([Record.PROCESS_END, process, end_us, EXITED])
    return Block.of([*records, [Record.RUN_END, end_us]])


class GrowingProfile:
    """The profile of a run that has not ended."""

    def __init__(self, file: BinaryIO, processes: int = PROCESSES) -> None:
        self.seconds = 0
        self._file = file
        self._processes = processes
        self._generator = random.Random(0)
        self._blocks: list[Block] = []
        file.write(opening(self._generator, processes).with_checkpoint(0))

    def add_samples(self, samples: int) -> None:
        """Adds whole seconds, and at least one."""
        for _ in range(max(1, samples // (self._processes * RATE_HZ))):
            if len(self._blocks) < DISTINCT_BLOCKS:
                self._blocks.append(second_of_samples(self._generator, self._processes))
            block = self._blocks[self.seconds % DISTINCT_BLOCKS]
            self.seconds += 1
            self._file.write(block.with_checkpoint(self.seconds * SECOND_US))
        self._file.flush()


def write_profile(path: Path, samples: int, processes: int = PROCESSES) -> float:
    """Returns the CPU seconds that the profile holds."""
    with path.open("wb") as file:
        profile = GrowingProfile(file, processes)
        profile.add_samples(samples)
        file.write(closing(profile.seconds, processes).with_checkpoint(profile.seconds * SECOND_US))
    return profile.seconds * processes
