"""No secret reaches a profile or a report, and a report is no more readable than its profile."""

import base64
import contextlib
import os
import re
import shutil
import stat
import zlib
from pathlib import Path

import msgpack
import pytest
from harness import program

SAVED = Path(__file__).parents[1] / "profiles" / "version-1.profpy"
SOURCE, PROCESS, CHECKPOINT = 2, 5, 11
ARGUMENTS = ["--token=SECRET-1", "--password", "SECRET-2", "--max-tokens=100"]
FORMATS = [
    "text",
    "json",
    "html",
    "speedscope",
    "pprof",
    "firefox",
    "chrome",
    "collapsed",
    "pstats",
]
VIEWS = ["tree", "lines", "processes", "labels"]
ANY_GZIP_OR_ZLIB = 32 + zlib.MAX_WBITS


def unpacked(data):
    """The bytes, and all that they hold in compressed form or as base64."""
    parts = [data]
    for text in re.findall(rb"[A-Za-z0-9+/]{64,}", data):
        parts.append(base64.b64decode(text[: len(text) // 4 * 4]))
    for part in parts.copy():
        for bits in (ANY_GZIP_OR_ZLIB, -zlib.MAX_WBITS):
            with contextlib.suppress(zlib.error):
                parts.append(zlib.decompressobj(bits).decompress(part))
    return b"\n".join(parts)


def secrets_in(data):
    return set(re.findall(rb"SECRET-\d+", unpacked(data)))


def mode_of(path):
    return stat.S_IMODE(path.stat().st_mode)


@pytest.fixture(scope="module")
def recorded(module_runner):
    module_runner.profiled(program("holds_secrets"), *ARGUMENTS).succeeded()
    return module_runner.profile


def checksum_of(data):
    value = 2166136261
    for byte in data:
        value = (value ^ byte) * 16777619 % 2**32
    return value


@pytest.fixture(scope="module")
def unmasked(module_runner):
    """A profile of 0.1.0, which masked nothing, with secrets in its commands and source."""
    whole = since_checkpoint = b""
    with SAVED.open("rb") as file:
        for record in msgpack.Unpacker(file):
            if record[0] == SOURCE:
                record[3] = record[3].replace(b"\n", b'; DB_PASSWORD = "SECRET-1"\n')
            elif record[0] == PROCESS:
                record[5] += b"--token=SECRET-2\0postgres://app:SECRET-3@db\0"
            elif record[0] == CHECKPOINT:
                record[3] = checksum_of(since_checkpoint)
            packed = msgpack.packb(record)
            whole += packed
            since_checkpoint = b"" if record[0] == CHECKPOINT else since_checkpoint + packed
    assert len(secrets_in(whole)) == 3
    path = module_runner.base / "unmasked.profpy"
    path.write_bytes(whole)
    return path


@pytest.fixture(params=["recorded", "unmasked"])
def profile(request):
    return request.getfixturevalue(request.param)


def test_profile_holds_no_secret(recorded):
    data = recorded.read_bytes()
    assert not secrets_in(data)
    for kept in (b"--token=***\0--password\0***\0--max-tokens=100\0", b"token = next(tokens)\n"):
        assert kept in data


@pytest.mark.parametrize(
    "option",
    [*(f"--format={name}" for name in FORMATS), *(f"--view={name}" for name in VIEWS)],
)
def test_report_holds_no_secret(runner, profile, option):
    runner.run_reporter(profile, option, "-o", "report").succeeded()
    data = (runner.folder / "report").read_bytes()
    assert not secrets_in(data)
    if option == "--format=html":
        assert b"DB_PASSWORD" in unpacked(data)


def test_difference_holds_no_secret(runner, recorded, unmasked):
    outcome = runner.run_reporter(recorded, f"--diff={unmasked}", "--format=json").succeeded()
    assert not secrets_in(outcome.stdout.encode())


def test_command_text_holds_no_secret(runner):
    runner.profiled("-c", "api_key = 'SECRET-1'; token = api_key").succeeded()
    assert b"api_key = '***'; token = api_key" in runner.profile.read_bytes()
    assert not secrets_in(runner.profile.read_bytes())


@pytest.mark.parametrize(
    ("profile_mode", "expected"), [(0o600, 0o600), (0o640, 0o600), (0o644, 0o644)]
)
def test_report_is_no_more_readable_than_its_profile(runner, profile_mode, expected):
    shutil.copy(SAVED, runner.profile)
    runner.profile.chmod(profile_mode)
    new, replaced, redirected = (runner.folder / name for name in ("new", "old", "redirected"))
    for path in (replaced, redirected):
        path.touch()
        path.chmod(0o644)
    for path in (new, replaced):
        runner.run_reporter(runner.profile, "-o", path, umask=0o022).succeeded()
    with redirected.open("w") as file:
        runner.run_reporter(runner.profile, stdout=file).succeeded()
    runner.run_reporter(runner.profile, "--open", env={"BROWSER": "true"}, umask=0o022).succeeded()
    opened = Path(f"{runner.profile}.html")
    assert {mode_of(path) for path in (new, replaced, redirected, opened)} == {expected}


def test_one_private_profile_makes_the_report_private(runner):
    for name, mode in (("public.profpy", 0o644), ("private.profpy", 0o600)):
        os.chmod(shutil.copy(SAVED, runner.folder / name), mode)
    runner.run_reporter("public.profpy", "--diff=private.profpy", "-o", "report").succeeded()
    assert mode_of(runner.folder / "report") == 0o600


def test_log_keeps_its_mode(runner, recorded):
    log = runner.folder / "log"
    log.write_text("earlier output\n")
    log.chmod(0o644)
    with log.open("a") as file:
        runner.run_reporter(recorded, stdout=file).succeeded()
    assert mode_of(log) == 0o644
