"""Fails if folders of the product include each other in a circle.

A folder stands for all that lies in it, and is compared with its siblings: `runtime/memory` with
`runtime/stream`, and `runtime` with `profiler`. The files beside those folders are left out.
"""

import graphlib
import itertools
import re
import sys
from collections import defaultdict
from pathlib import Path, PurePosixPath

TOP_FOLDERS = ("launcher", "runtime", "profiler")
INCLUDE = re.compile(r'^\s*#\s*include\s+"([^"]+)"', re.MULTILINE)


def parting_folders(first, second):
    """The two sibling folders at which the paths of two files part, or None."""
    for pair in zip(reversed(first.parents), reversed(second.parents), strict=False):
        if pair[0] != pair[1]:
            return pair
    return None


def read_includes(project):
    """For each folder, the siblings that it includes, each with one example."""
    includes = defaultdict(dict)
    for folder in TOP_FOLDERS:
        for path in sorted((project / folder).rglob("*.[ch]")):
            source = PurePosixPath(path.relative_to(project).as_posix())
            for header in INCLUDE.findall(path.read_text(encoding="utf-8")):
                if pair := parting_folders(source, PurePosixPath(header)):
                    includes[pair[0]][pair[1]] = f"{source} includes {header}"
    return includes


def main(project):
    includes = read_includes(project)
    assert includes, f"no sources in {project}"
    try:
        graphlib.TopologicalSorter(includes).prepare()
    except graphlib.CycleError as error:
        circle = itertools.pairwise(reversed(error.args[1]))
        sys.exit("\n  ".join(["An include circle:", *(includes[a][b] for a, b in circle)]))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
