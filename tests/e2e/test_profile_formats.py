"""Saved profiles of each format keep their values, alone and together."""

from pathlib import Path

import pytest
from test_merging import JoinedWriter

PROFILES = Path(__file__).parents[1] / "profiles"
FORMAT_1 = PROFILES / "version-1-features.profpy"
FORMAT_2 = PROFILES / "version-2-features.profpy"
CPU_PARTS = ("python_s", "native_s", "system_s", "gc_s", "unknown_s")


def test_saved_profile_of_format_2_keeps_its_values(runner):
    report = runner.report(FORMAT_2)
    lines = {row["line"]: row for row in report["lines"] if row["file"].endswith("/features.py")}
    worker = report["processes"][3]
    assert (report["complete"], report["cpu_s"], report["paused_s"]) == (True, 0.574734, 0.287522)
    assert (report["guessed_cpu_s"], report["guessed_wall_s"]) == (0, 0)
    assert report["peak_resident_bytes"] == 106926080
    assert (worker["death"]["signal"], worker["started_at"]["line"]) == (9, 30)
    assert [(row["name"], row["cpu_s"]) for row in report["labels"]] == [("pack", 0.446859)]
    assert lines[18]["await_s"] == 0.26853
    assert (lines[22]["system_s"], lines[22]["peak_bytes"]) == (0.032824, 60000033)
    assert (lines[23]["native_s"], lines[23]["core_wait_s"]) == (0.179617, 0.240398)


@pytest.mark.parametrize("path", [FORMAT_1, FORMAT_2], ids=["format_1", "format_2"])
def test_five_parts_add_up_to_the_cpu_time(runner, path):
    lines = runner.report(path)["lines"]
    for row in lines:
        assert sum(row[part] for part in CPU_PARTS) == pytest.approx(row["cpu_s"])
    (unsampled,) = [row for row in lines if row["function"] == "[not sampled]"]
    assert unsampled["unknown_s"] == unsampled["cpu_s"] > 0


def test_format_1_claims_nothing_about_guesses(runner):
    report = runner.report(FORMAT_1)
    assert "guessed_cpu_s" not in report
    assert "guessed_cpu_s" not in report["lines"][0]


def test_joined_profile_may_mix_formats(runner):
    paths = [FORMAT_1, FORMAT_2, FORMAT_1]
    joined = runner.folder / "joined.profpy"
    with joined.open("wb") as file:
        writer = JoinedWriter(file)
        for path in paths:
            writer.add_part([path.read_bytes()])
        writer.finish()
    report = runner.report(joined)
    assert report["cpu_s"] == pytest.approx(2 * 0.606615 + 0.574734)
    assert report == runner.run_reporter(*paths, "--format=json").json()
