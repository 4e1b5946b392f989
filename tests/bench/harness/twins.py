"""The cases that predictions are judged on: a program, and the real change that is predicted.

The programs are in tests/findings/programs. A slow one marks the lines that a finding may name
with `# planted: KIND`, and becomes its cured twin with --cured. Twins print the same result.
"""

import enum
import re
from dataclasses import dataclass
from pathlib import Path

from harness.settings import BENCH_FOLDER

FOLDER = BENCH_FOLDER.parent / "findings/programs"
MARK = re.compile(r"# planted: (\w+)$")


class Group(str, enum.Enum):
    SLOW = "slow"
    HEALTHY = "healthy"
    WHAT_IF = "what_if"


@dataclass(frozen=True)
class Variant:
    arguments: str = ""
    cores: int = 2


@dataclass(frozen=True)
class Case:
    name: str
    group: Group
    program: Path
    before: Variant = Variant()
    after: Variant | None = None
    what_if: tuple[str, ...] = ()


def what_if(name: str, changes: str, after: Variant, before: Variant | None = None) -> Case:
    """A name is that of the program, a dash, and what is tried."""
    program = FOLDER / f"what_if_{name.partition('-')[0]}.py"
    before = before or Variant()
    return Case(f"what_if_{name}", Group.WHAT_IF, program, before, after, tuple(changes.split()))


WHAT_IFS = [
    what_if("waiting-more", "workers:8", Variant("--workers=8")),
    what_if("waiting-fewer", "workers:3", Variant("--workers=3")),
    what_if("waiting-combined", "workers:2 query:4x", Variant("--workers=2 --query=4")),
    what_if(
        "waiting-lock", "workers:16", Variant("--locked=40 --workers=16"), Variant("--locked=40")
    ),
    what_if("computing-more", "workers:2", Variant(), Variant("--workers=1")),
    what_if("computing-fewer", "workers:1", Variant("--workers=1")),
    what_if("computing-beyond_cores", "workers:6", Variant("--workers=6")),
    what_if("computing-fewer_cores", "cores:1", Variant(cores=1)),
    what_if("computing-more_cores", "cores:2", Variant(), Variant(cores=1)),
    what_if("computing-serial_part", "prepare:3x", Variant("--prepare=3")),
    what_if("computing-tasks", "solve:2x", Variant("--solve=2")),
    what_if(
        "computing-combined",
        "workers:2 cores:2 prepare:2x",
        Variant("--prepare=2"),
        Variant("--workers=1", cores=1),
    ),
    what_if("gil-more", "workers:8", Variant("--workers=8")),
    what_if("spawn-more", "workers:8", Variant("--workers=8")),
    what_if("uneven-more", "workers:4", Variant("--workers=4")),
    what_if("branches-off_path", "index:4x", Variant("--index=4")),
    what_if("branches-path_moves", "replicate:4x", Variant("--replicate=4")),
]


def planted(program: Path) -> dict[int, str]:
    """The kind on each marked line."""
    lines = enumerate(program.read_text().splitlines(), start=1)
    return {number: mark[1] for number, line in lines if (mark := MARK.search(line))}


def all_cases() -> list[Case]:
    slow = [path for path in sorted(FOLDER.glob("*.py")) if planted(path)]
    healthy = sorted(FOLDER.glob("healthy_*.py"))
    return [
        *(Case(path.stem, Group.SLOW, path, after=Variant("--cured")) for path in slow),
        *(Case(path.stem, Group.HEALTHY, path) for path in healthy),
        *WHAT_IFS,
    ]
