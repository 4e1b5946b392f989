"""The profiles in tests/profiles, by name."""

from pathlib import Path

import msgpack

FOLDER = Path(__file__).parents[1] / "profiles"
NAMES = sorted(path.stem for path in FOLDER.glob("*.profpy"))
HEADER, FILE, SOURCE, CHECKPOINT = 0, 1, 2, 11
HEADER_HOST = 5
# The host and the folder of every saved profile.
HOST, HOME = "example", "/tmp/example"


def saved(name):
    return FOLDER / f"{name}.profpy"


def read_records(path):
    with open(path, "rb") as file:
        return list(msgpack.Unpacker(file, raw=True))


def stored_line(name, path, line):
    """A line of one of the user's files, as it was when the profile was recorded."""
    records = read_records(saved(name))
    file = [record[1] for record in records if record[0] == FILE].index(path.encode()) + 1
    text = b"".join(record[3] for record in records if record[:2] == [SOURCE, file])
    return text.decode().splitlines()[line - 1]


def printed(runner, name, *options, columns=160):
    """What profpython-report prints for a saved profile, wherever the project lies."""
    outcome = runner.run_reporter(saved(name).name, *options, cwd=FOLDER, env={"COLUMNS": columns})
    return outcome.succeeded().stdout
