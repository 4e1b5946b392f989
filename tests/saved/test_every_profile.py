"""What holds for every saved profile, whatever the expected files say."""

import re

import pytest
from saved_profiles import HEADER_HOST, HOME, HOST, NAMES, printed, read_records, saved
from stacks import read_stacks

KINDS = ("python_s", "native_s", "system_s", "gc_s", "unknown_s")
# The root of each path that is no machine's own.
NEUTRAL_PATH = re.compile(rf"{HOME}\b|/(usr/|usr/local/)?(bin|lib|lib64)\b|/usr$|/(dev|proc)/")
ABSOLUTE_PATH = re.compile(r"(?<![\w.)\]}>/~*])/[\w.][\w./+-]*")

pytestmark = pytest.mark.parametrize("name", NAMES)


def test_profile_names_no_real_machine(name):
    records = read_records(saved(name))
    assert records[0][HEADER_HOST] == HOST.encode()
    fields = [field for record in records for field in record if isinstance(field, bytes)]
    paths = set(ABSOLUTE_PATH.findall(b"\n".join(fields).decode(errors="replace")))
    assert any(path.startswith(HOME) for path in paths)
    assert [path for path in paths if not NEUTRAL_PATH.match(path) or "/." in path] == []


def test_parts_add_up_to_the_whole(runner, name):
    report = runner.report(saved(name))
    assert sum(row["cpu_s"] for row in report["processes"]) == pytest.approx(report["cpu_s"])
    assert read_stacks(runner, saved(name)).total() == pytest.approx(report["cpu_s"])
    profiled_s = sum(row["cpu_s"] for row in report["processes"] if row["profiled"])
    assert sum(row["self_cpu_s"] for row in report["functions"]) == pytest.approx(profiled_s)
    assert sum(row["cpu_s"] for row in report["lines"]) == pytest.approx(profiled_s)
    if name != "version-1":  # It is older than the kinds of time.
        for row in report["lines"]:
            assert sum(row[kind] for kind in KINDS) == pytest.approx(row["cpu_s"], abs=1e-6)


def test_summary_fits_a_small_terminal(runner, name):
    summary = printed(runner, name, columns=80).splitlines()
    assert len(summary) <= 24
    assert max(map(len, summary)) <= 80
