"""Records the profiles that test_findings.py reads, and takes this machine's names out of them.

    PYTHON tests/findings/record.py BUILD/bin NAME...

PYTHON is that of the end-to-end tests. A NAME is that of a file in programs/, without its ending.
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

FOLDER = Path(__file__).resolve().parent
TESTS = FOLDER.parent
sys.path += [str(TESTS / "e2e"), str(TESTS / "saved")]

from harness import Build, Runner  # noqa: E402
from saved_profiles import HOME, read_records  # noqa: E402
from scrubbing import scrub  # noqa: E402


def record(build, name):
    with tempfile.TemporaryDirectory() as base, Runner(build, Path(base)) as runner:
        two_cores = ",".join(map(str, sorted(os.sched_getaffinity(0))[:2]))
        program = FOLDER / f"programs/{name}.py"
        runner.profiled(program, under=["taskset", "--cpu-list", two_cores]).succeeded()
        runner.final_report()
        replacements = {sys.prefix: f"{HOME}/venv", sys.base_prefix: "/usr"}
        places = (TESTS.parent, build.folder.parent, runner.base, runner.folder)
        data = scrub(read_records(runner.profile), replacements | dict.fromkeys(places, HOME))
    (FOLDER / f"profiles/{name}.profpy").write_bytes(data)


def main():
    parser = argparse.ArgumentParser(description="Records the saved profiles anew.")
    parser.add_argument("bin", type=Path, help="the folder that holds profpython")
    parser.add_argument("names", nargs="+", metavar="NAME")
    options = parser.parse_args()
    for name in options.names:
        record(Build(options.bin.resolve()), name)


if __name__ == "__main__":
    main()
