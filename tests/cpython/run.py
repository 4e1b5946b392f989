#!/usr/bin/env python3
"""Runs CPython's regression tests under python and under profpython, and compares each case.

profpython samples at 1000 Hz. No resource is enabled, so no test uses the network. The status is 1
if a result differs and known_differences.txt does not explain it.
"""

import argparse
import contextlib
import fnmatch
import os
import signal
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from xml.etree import ElementTree

# The slowest come first, so that they overlap the rest.
MODULES = [
    "test_multiprocessing_spawn",
    "test_concurrent_futures",
    "test_multiprocessing_forkserver",
    "test_multiprocessing_fork",
    "test_signal",
    "test_subprocess",
    "test_venv",
    "test_multiprocessing_main_handling",
    "test_threading",
    "test_faulthandler",
    "test_os",
    "test_cmd_line",
    "test_cmd_line_script",
    "test_sys",
    "test_site",
]
TIMEOUT_S = 1800
KNOWN_DIFFERENCES = Path(__file__).with_name("known_differences.txt")

Results = dict[str, str]


def read_known_patterns() -> list[str]:
    lines = KNOWN_DIFFERENCES.read_text().splitlines()
    return [line for line in lines if line and not line.startswith("#")]


def read_results(junit_file: Path) -> Results:
    results = {}
    with contextlib.suppress(FileNotFoundError, ElementTree.ParseError):
        for case in ElementTree.parse(junit_file).iter("testcase"):
            marks = [tag for tag in ("error", "failure", "skipped") if case.find(tag) is not None]
            results[case.get("name", "")] = marks[0] if marks else "passed"
    return results


def run_module(python: list[str], module: str, folder: Path) -> Results:
    """Leaves the tests' output in `folder`."""
    folder.mkdir()
    junit_file = folder / "results.xml"
    environment = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("PYTHON", "PROFPYTHON_", "VIRTUAL_ENV"))
    }
    with (folder / "log").open("w") as log:
        process = subprocess.Popen(
            [*python, "-m", "test", "--verbose", f"--junit-xml={junit_file}", module],
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
    try:
        status = process.wait(TIMEOUT_S)
    except subprocess.TimeoutExpired:
        os.killpg(process.pid, signal.SIGKILL)
        status = process.wait()
    results = read_results(junit_file)
    if status < 0 or not results:
        results[module] = f"ended with status {status} after {len(results)} cases"
    return results


def count_new_differences(module: str, stock: Results, profiled: Results) -> int:
    """Prints every difference. A module that does not run under python counts as one."""
    if module in stock:
        print(f"{module}: under python, it {stock[module]}", flush=True)
        return 1
    print(f"{module}: {len(stock)} cases")
    patterns, count = read_known_patterns(), 0
    for name in [module] if module in profiled else sorted(stock.keys() | profiled.keys()):
        before, after = stock.get(name, "absent"), profiled.get(name, "absent")
        if before != after:
            is_known = any(fnmatch.fnmatchcase(name, pattern) for pattern in patterns)
            count += not is_known
            print(f"  {'known' if is_known else 'NEW  '} {name}: {before} -> {after}")
    sys.stdout.flush()
    return count


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", required=True, type=Path, help="the folder that holds profpython")
    parser.add_argument("--python", required=True, help="the interpreter that it was built for")
    parser.add_argument("--jobs", type=int, default=4, help="runs at once; they mostly sleep")
    parser.add_argument("modules", nargs="*", default=MODULES, metavar="MODULE")
    return parser.parse_args()


def main() -> int:
    options = parse_options()
    python = os.path.abspath(options.python) if os.sep in options.python else options.python
    if subprocess.run([python, "-c", "import test.test_sys"], capture_output=True).returncode != 0:
        print(f"{python} lacks its test suite (Debian: libpython3.X-testsuite)", file=sys.stderr)
        return 2

    logs = Path(tempfile.mkdtemp(prefix="profpython-cpython-"))
    launcher = [str(options.bin.absolute() / "profpython"), "--prof-rate=1000", "--prof-quiet"]
    with ThreadPoolExecutor(options.jobs) as pool:
        runs = []
        for module in options.modules:
            profpython = [*launcher, f"--prof-output={logs / module}.profpy"]
            stock = pool.submit(run_module, [python], module, logs / f"{module}-python")
            profiled = pool.submit(run_module, profpython, module, logs / f"{module}-profpython")
            runs.append((module, stock, profiled))
        count = sum(count_new_differences(name, a.result(), b.result()) for name, a, b in runs)
    print(f"{count} new differences. The logs and profiles are in {logs}")
    return 1 if count else 0


if __name__ == "__main__":
    sys.exit(main())
