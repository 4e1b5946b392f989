"""Writes a joined profile, as docs/profile-format.md describes it."""

import enum
import struct
from collections.abc import Iterable
from typing import IO

MAGIC = b"profpy"

_FORMAT_VERSION = 2
_MOST_DATA_BYTES = 1 << 20
_FNV_START = 2166136261
_FNV_PRIME = 16777619
_TAG_FIXARRAY = 0x90
_TAG_BIN8 = 0xC4
_TAG_BIN32 = 0xC6
_TAG_UINT64 = 0xCF


class _Record(enum.IntEnum):
    JOINED = 20
    PART = 21
    PART_DATA = 22
    MISSING = 23
    JOINED_END = 24


def _encode_field(field: int | bytes) -> bytes:
    if isinstance(field, int):
        return bytes([field]) if field < 0x80 else struct.pack(">BQ", _TAG_UINT64, field)
    if len(field) <= 0xFF:
        return bytes([_TAG_BIN8, len(field)]) + field
    return struct.pack(">BI", _TAG_BIN32, len(field)) + field


def encode(*fields: int | bytes) -> bytes:
    return bytes([_TAG_FIXARRAY + len(fields)]) + b"".join(map(_encode_field, fields))


class JoinedWriter:
    """Adds parts to an empty file. Until `finish`, that reads as cut off."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._checksum = _FNV_START
        self.missing: list[tuple[str, str]] = []
        self._write_checked(_Record.JOINED, MAGIC, _FORMAT_VERSION)

    def add_part(
        self,
        chunks: Iterable[bytes],
        *,
        clock_ahead_us: int = 0,
        is_worker: bool = False,
        is_snapshot: bool = False,
        since_us: int = 0,
        until_us: int = 0,
    ) -> None:
        """If `chunks` raises, what it gave before stays, and further parts can follow."""
        ahead_us, behind_us = max(clock_ahead_us, 0), max(-clock_ahead_us, 0)
        self._write_checked(
            _Record.PART, ahead_us, behind_us, is_worker, is_snapshot, since_us, until_us
        )
        for chunk in chunks:
            for start in range(0, len(chunk), _MOST_DATA_BYTES):
                data = chunk[start : start + _MOST_DATA_BYTES]
                self._file.write(encode(_Record.PART_DATA, data))

    def add_missing(self, host: str, reason: str) -> None:
        self.missing.append((host, reason))
        self._write_checked(
            _Record.MISSING, host.encode(errors="replace"), reason.encode(errors="replace")
        )

    def finish(self) -> None:
        self._file.write(encode(_Record.JOINED_END, self._checksum))

    def _write_checked(self, *fields: int | bytes) -> None:
        record = encode(*fields)
        for byte in record:
            self._checksum = (self._checksum ^ byte) * _FNV_PRIME & 0xFFFFFFFF
        self._file.write(record)
