"""Writes profiles of any length over one fixed set of stacks.

A checkpoint's checksum covers only the bytes since the one before. So a few blocks of samples are
checksummed once, and written again and again.
"""

import random
from dataclasses import dataclass
from pathlib import Path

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


def write_profile(path: Path, samples: int, processes: int = PROCESSES) -> float:
    """Returns the CPU seconds that the profile holds."""
    generator = random.Random(0)
    seconds = max(1, samples // (processes * RATE_HZ))
    with path.open("wb") as file:
        file.write(opening(generator, processes).with_checkpoint(0))
        blocks = [
            second_of_samples(generator, processes) for _ in range(min(seconds, DISTINCT_BLOCKS))
        ]
        for second in range(seconds):
            file.write(blocks[second % len(blocks)].with_checkpoint((second + 1) * SECOND_US))
        file.write(closing(seconds, processes).with_checkpoint(seconds * SECOND_US))
    return seconds * processes
