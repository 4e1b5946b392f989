"""Records the stuck runs in seeds/, and takes this machine's names out of them.

    PYTHON tests/fuzz/record.py BUILD/bin CASE...

PYTHON is that of the end-to-end tests. A CASE is a function of tests/hangs/programs/deadlocks.py.
"""

import signal
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

TESTS = Path(__file__).resolve().parents[1]
sys.path += [str(TESTS / name) for name in ("e2e", "hangs", "saved")]

from harness import Build, Runner  # noqa: E402
from saved_profiles import HOME, read_records  # noqa: E402
from scrubbing import scrub  # noqa: E402
from test_hangs import end, start, wait_for_story  # noqa: E402


def record(build: Build, case: str) -> bytes:
    with TemporaryDirectory() as base, Runner(build, Path(base)) as runner:
        job = start(runner, "deadlocks.py", case)
        wait_for_story(runner, "deadlock", "")
        end(runner, job, signal.SIGINT)
        names = dict.fromkeys((TESTS.parent, build.folder.parent, base, runner.folder), HOME)
        names |= {sys.prefix: f"{HOME}/venv", sys.base_prefix: "/usr"}
        return scrub(read_records(runner.profile), names)


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    for name in sys.argv[2:]:
        seed = TESTS / f"fuzz/seeds/{name}.profpy"
        seed.write_bytes(record(Build(Path(sys.argv[1]).resolve()), name))
