"""Each saved profile gives exactly the text in expected/."""

from pathlib import Path

import pytest
from saved_profiles import NAMES
from transcript import Transcript

EXPECTED = Path(__file__).parent / "expected"
VIEWS = ["--view=summary", "--view=tree", "--view=lines", "--view=processes"]
# What a profile has that the others lack.
MORE_VIEWS = {
    "asyncio": ["--metric=await", "--metric=await --view=tree"],
    "fault-gil": ["--metric=wall --view=lines"],
    "fork-pool": ["--process=2"],
    "growing-after": [f"--diff=growing-before.profpy --metric={each}" for each in ("cpu", "live")],
    "idle-pool": ["--metric=wall", "--metric=wall --view=tree"],
    "killed-worker": ["--view=stacks"],
    "memory": ["--metric=peak --view=lines", "--metric=allocated", "--metric=live --view=tree"],
    "pool-tasks": ["--view=tasks"],
    "pytest": ["--view=labels", "--label=test_query"],
    "script": ["--all-frames", "--all-frames --view=lines", "--since=0.5 --until=1"],
    "shared-lock": [
        "--metric=wall --view=lines",
        "--process=2",
        "--view=path",
        "--what-if=workers:6",
    ],
    "version-1-features": ["--view=labels", "--metric=peak", "--metric=await"],
}


@pytest.mark.parametrize("name", NAMES)
def test_output_is_as_expected(runner, pytestconfig, name):
    transcript = Transcript(runner, name)
    findings = ["--view=findings"] if name.startswith("fault-") else []
    for options in VIEWS + findings + MORE_VIEWS.get(name, []):
        transcript.add_view(*options.split())
    transcript.add_json()
    transcript.add_exports()

    path = EXPECTED / f"{name}.txt"
    if pytestconfig.getoption("rewrite"):
        path.write_text(transcript.text(), encoding="utf-8")
    expected = path.read_text(encoding="utf-8")
    assert transcript.text() == expected, "if that is meant: ./dev test tests/saved --rewrite"


def test_each_expected_file_and_view_has_its_profile():
    assert sorted(path.stem for path in EXPECTED.iterdir()) == NAMES
    assert set(MORE_VIEWS) <= set(NAMES)
