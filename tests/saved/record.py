"""Records the saved profiles anew, and takes this machine's names out of them.

    PYTHON tests/saved/record.py BUILD/bin NAME...

PYTHON is that of the end-to-end tests, and the machine should be quiet. Then rewrite the expected
files (see conftest.py), and read what has changed. The profiles named version-N were written by
earlier releases, and are never recorded again.
"""

import argparse
import os
import shlex
import sys
import tempfile
from pathlib import Path

TESTS = Path(__file__).resolve().parents[1]
sys.path.append(str(TESTS / "e2e"))

from extension_builder import build_unruly  # noqa: E402
from harness import PROGRAMS, SCENARIOS, STOCK, Build, Runner, program  # noqa: E402
from saved_profiles import FOLDER, HOME, read_records, saved  # noqa: E402
from scrubbing import scrub  # noqa: E402

FAULTS = TESTS / "findings/programs/cases.py"
SUITE = PROGRAMS / "suite"
PYTEST = ["-m", "pytest", "-c", "/dev/null", f"--rootdir={SUITE}", "--noconftest", "-q"]
PYTEST += ["-p", "no:cacheprovider", SUITE / "check_sample.py"]
COUNTING = "awk 'BEGIN { for (i = 0; i < 10000000; i++); }'"
BRIEF_COMMANDS = "for i in $(seq 100); do env true; done"
PYTHON_CHILD = shlex.join([STOCK, str(program("one_hot_spot"))])

COMMANDS = {
    "asyncio": [program("await_cases"), "chains", "asyncio"],
    "commands": ["--prof-run", "sh", "-c", f"{COUNTING}; {PYTHON_CHILD}; {BRIEF_COMMANDS}"],
    "cut-off": [FAULTS, "even", "fork"],
    "fault-gil": [FAULTS, "python_threads", "threads"],
    "fault-imbalance": [FAULTS, "uneven", "fork"],
    "fault-oversubscription": [FAULTS, "many_workers", "fork"],
    "fault-serial-phase": [FAULTS, "long_preparation", "threads"],
    "fault-serialization": [FAULTS, "big_arguments", "executor"],
    "fault-worker-startup": [FAULTS, "slow_import", "forkserver"],
    "fork-pool": [SCENARIOS / "pool_fork.py"],
    "growing-after": ["--prof-memory", "v2/src/app.py", 0.5, 60_000_000],
    "growing-before": ["--prof-memory", "v1/app.py", 0.1, 20_000_000],
    "guessed": [program("thread_cases"), "one_after_another", 150, 0.001],
    "idle-pool": [FOLDER / "idle_pool.py"],
    "joblib": [SCENARIOS / "joblib_loky.py"],
    "killed-worker": [SCENARIOS / "killed_worker.py"],
    "manager": [SCENARIOS / "manager_spawn.py"],
    "memory": ["--prof-memory", program("memory_cases"), "leak_and_cache"],
    "native": ["--prof-native", program("native_cases"), "interleaved"],
    "pause": ["--prof-paused", program("pause_cases"), "workers"],
    "pool-tasks": [FOLDER / "crawl.py"],
    "pytest": PYTEST,
    "script": [FOLDER / "copies.py"],
    "shared-lock": [FOLDER / "store.py"],
    "spawn-pool": [FAULTS, "even", "spawn"],
}


def prepare(runner, name):
    runner.environment.update(PYTHONPATH=PROGRAMS, PYTEST_DISABLE_PLUGIN_AUTOLOAD=1)
    runner.environment.update(OPENBLAS_NUM_THREADS=1, UNRULY_FOLDER=runner.folder)
    if name == "pytest":  # The test that sleeps is then the slowest by far.
        runner.environment["WORK_PIECE_S"] = 0.05
    if name == "native":
        build_unruly(runner.folder)
    # The second version has moved in its file, and to another folder.
    for path, padding in (("v1/app.py", ""), ("v2/src/app.py", "\n" * 30)):
        (runner.folder / path).parent.mkdir(parents=True)
        (runner.folder / path).write_text(padding + (FOLDER / "growing.py").read_text())


def record(build, name):
    with tempfile.TemporaryDirectory() as base, Runner(build, Path(base)) as runner:
        prepare(runner, name)
        two_cores = ",".join(map(str, sorted(os.sched_getaffinity(0))[:2]))
        runner.profiled(*COMMANDS[name], under=["taskset", "--cpu-list", two_cores]).succeeded()
        runner.final_report()
        replacements = {
            sys.prefix: f"{HOME}/venv",
            sys.base_prefix: "/usr",
            TESTS.parent: HOME,
            build.folder.parent: HOME,
            runner.base: HOME,
            runner.folder: HOME,
        }
        data = scrub(read_records(runner.profile), replacements)
    saved(name).write_bytes(data[: len(data) * 9 // 10] if name == "cut-off" else data)


def main():
    parser = argparse.ArgumentParser(description="Records the saved profiles anew.")
    parser.add_argument("bin", type=Path, help="the folder that holds profpython")
    parser.add_argument("names", nargs="+", choices=["all", *COMMANDS], metavar="NAME|all")
    options = parser.parse_args()
    for name in COMMANDS if "all" in options.names else options.names:
        record(Build(options.bin.resolve()), name)
        print(f"{name}: {saved(name).stat().st_size} bytes")


if __name__ == "__main__":
    main()
