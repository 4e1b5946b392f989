"""A saved profile, compressed here as docs/profile-format.md describes it."""

import zlib

import msgpack
from raw_profile import COMPRESSED
from saved_profiles import CHECKPOINT, HEADER, read_records, saved
from scrubbing import CHECKSUM, checksum

RUN_END = 12
PLAIN = saved("version-2-features")


def compress(records):
    """The bytes of each write."""
    deflater = zlib.compressobj(wbits=-zlib.MAX_WBITS)
    writes, write, held = [], b"", b""
    for record in records:
        if record[0] not in (HEADER, CHECKPOINT, RUN_END):
            held += msgpack.packb(record)
            continue
        if held:
            piece = deflater.compress(held) + deflater.flush(zlib.Z_SYNC_FLUSH)
            write, held = write + msgpack.packb([COMPRESSED, piece]), b""
        if record[0] == CHECKPOINT:
            record[CHECKSUM] = checksum(write)
            writes.append(write + msgpack.packb(record))
            write = b""
        else:
            write += msgpack.packb(record)
    return writes


def test_it_reads_as_the_plain_one(runner):
    runner.profile.write_bytes(b"".join(compress(read_records(PLAIN))))
    assert runner.profile.stat().st_size < PLAIN.stat().st_size / 2
    assert runner.report(runner.profile) == runner.report(PLAIN)


def test_cut_inside_a_piece_it_reads_up_to_the_write_before(runner):
    writes = compress(read_records(PLAIN))
    middle = len(writes) // 2
    whole = b"".join(writes[:middle])
    reports = []
    for data in (whole, whole + writes[middle][: len(writes[middle]) // 2]):
        runner.profile.write_bytes(data)
        reports.append(runner.run_reporter(runner.profile, "--format=json").json())
    assert reports[0]["cpu_s"] > 0
    assert reports[0]["complete"] is False
    assert reports[1] == reports[0]
