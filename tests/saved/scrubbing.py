"""Takes the recording machine's names out of a profile, and other people's source text."""

import re

import msgpack
from saved_profiles import CHECKPOINT, FILE, HEADER, HEADER_HOST, HOST, SOURCE

CHECKSUM, ORIGIN, USERS_CODE = 3, 2, 0
FNV_START, FNV_PRIME = 0x811C9DC5, 0x01000193


def checksum(data):
    value = FNV_START
    for byte in data:
        value = (value ^ byte) * FNV_PRIME & 0xFFFFFFFF
    return value


def scrub(records, replacements):
    """Returns the new profile's bytes. `replacements` maps the machine's paths to their names."""
    table = {str(old).encode(): new.encode() for old, new in replacements.items()}
    pattern = re.compile(b"|".join(map(re.escape, sorted(table, key=len, reverse=True))))

    def renamed(field):
        return pattern.sub(lambda old: table[old[0]], field) if isinstance(field, bytes) else field

    origins, done, pending = [None], b"", b""
    for record in ([*map(renamed, record)] for record in records):
        if record[0] == HEADER:
            record[HEADER_HOST] = HOST.encode()
        elif record[0] == FILE:
            origins.append(record[ORIGIN] if len(record) > ORIGIN else USERS_CODE)
        elif record[0] == SOURCE and origins[record[1]] != USERS_CODE:
            continue
        elif record[0] == CHECKPOINT:
            record[CHECKSUM] = checksum(pending)
            done, pending = done + pending + msgpack.packb(record), b""
            continue
        pending += msgpack.packb(record)
    return done + pending
