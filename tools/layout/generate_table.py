"""Writes runtime/python/layout_table.c, from fields.c and CPython's headers.

    generate.py WINDOWS_PYCONFIG HEADERS...

Each folder of headers is from one version's Linux build. Other platforms differ only in pyconfig.h.
`./dev layout` fetches all these, and runs this.
"""

import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

FIELDS = Path(__file__).with_name("fields.c")
TABLE = Path(__file__).parents[2] / "runtime/python/layout_table.c"
FIRST_FREE_THREADED_MINOR = 13
NAME_WIDTH = 40


class Platform(NamedTuple):
    condition: str
    compiler: list[str]


def list_platforms(windows_config: str) -> list[Platform]:
    # Its guard is defined, so the pyconfig.h among the headers counts for nothing.
    windows = ["-DMS_WIN64=", "-DPy_PYCONFIG_H", "-include", windows_config]
    return [
        Platform("defined(_WIN64)", ["x86_64-w64-mingw32-gcc", *windows]),
        Platform("defined(__x86_64__)", ["x86_64-linux-gnu-gcc"]),
        Platform("defined(__aarch64__)", ["aarch64-linux-gnu-gcc"]),
    ]


class Build(NamedTuple):
    minor: int
    is_free_threaded: bool
    headers: Path

    @property
    def name(self) -> str:
        return f"3.{self.minor}{'t' if self.is_free_threaded else ''}"


class Row(NamedTuple):
    kind: str
    subject: str
    remark: str


def find_builds(folders: list[Path]) -> list[Build]:
    builds = []
    for folder in folders:
        (minor,) = re.findall(r"PY_MINOR_VERSION\s+(\d+)", (folder / "patchlevel.h").read_text())
        builds.append(Build(int(minor), False, folder))
        if int(minor) >= FIRST_FREE_THREADED_MINOR:
            builds.append(Build(int(minor), True, folder))
    return sorted(builds)


def measure(build: Build, platform: Platform) -> dict[Row, int]:
    options = ["-S", "-O2", "-w", "-o-", f"-I{build.headers}"]
    if build.is_free_threaded:
        options += ["-DPy_GIL_DISABLED=1", f"-I{build.headers}/internal/mimalloc"]
    assembly = subprocess.check_output([*platform.compiler, *options, FIELDS], text=True)
    rows = re.findall(r"^@row (\w+) ([\w.]+),?(\S*) (-?\d+)$", assembly, re.MULTILINE)
    return {Row(kind, subject, remark): int(number) for kind, subject, remark, number in rows}


def tabulate(builds: list[Build], platform: Platform) -> dict[Row, list[int]]:
    table: dict[Row, list[int]] = defaultdict(lambda: [0] * len(builds))
    for column, build in enumerate(builds):
        for row, number in measure(build, platform).items():
            table[row][column] = number
    return {row: numbers for row, numbers in table.items() if any(numbers)}


def format_rows(table: dict[Row, list[int]]) -> list[str]:
    lines = []
    for row in sorted(table, key=lambda row: (row.kind == "OPCODE", row.subject, row.remark)):
        start = f"  {row.kind}({row.subject},".ljust(NAME_WIDTH)
        numbers = ",".join(f"{number:5}" for number in table[row])
        remark = f" /* {row.remark} */" if row.kind == "OPCODE" else ""
        lines.append(f"{start}{numbers}),{remark}")
    return lines


def format_table(builds: list[Build], platforms: list[Platform]) -> str:
    tables = [tabulate(builds, platform) for platform in platforms]
    common = {
        row: numbers
        for row, numbers in tables[0].items()
        if all(table.get(row) == numbers for table in tables)
    }
    versions = [f"{{{build.minor}, {str(build.is_free_threaded).lower()}}}" for build in builds]
    heading = " ".join(f"{build.name:>5}" for build in builds)
    lines = [
        "/* Made by `./dev layout` from tools/layout/fields.c. Do not edit. */",
        '#include "runtime/python/layout_table.h"',
        "",
        "/* clang-format off */",
        "const struct layout_column layout_columns[] = {",
        *(f"  {version}," for version in versions),
        "  {0},",
        "};",
        "",
        "const struct layout_row layout_rows[] = {",
        f"{'  /*'.ljust(NAME_WIDTH)}{heading} */",
        *format_rows(common),
    ]
    for index, (platform, table) in enumerate(zip(platforms, tables, strict=True)):
        lines.append(f"#{'elif' if index else 'if'} {platform.condition}")
        lines += format_rows({row: table[row] for row in table if row not in common})
    lines += ["#else", '#error "no layout for this processor"', "#endif", "  {0},", "};", ""]
    return "\n".join(lines)


if __name__ == "__main__":
    folders = [Path(name) for name in sys.argv[2:]]
    TABLE.write_text(format_table(find_builds(folders), list_platforms(sys.argv[1])))
