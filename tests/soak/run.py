#!/usr/bin/env python3
"""Profiles thread, fork and code churn at 1000 Hz for a long time.

Fails on a crash, a hang, a profile that is unreadable or incomplete, or growth in the program's
memory. With --native it profiles NumPy, imports and forks under --prof-native instead.
"""

import argparse
import json
import os
import select
import signal
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

FOLDER = Path(__file__).absolute().parent
SILENCE_LIMIT_S = 60
GROWTH_LIMIT_KIB = 3 * 1024


class SoakError(Exception):
    pass


def run_churn(python: list[str], churn: Path, seconds: float) -> list[int]:
    """The program's resident kibibytes after each round."""
    command = [*python, str(churn), str(seconds)]
    output = bytearray()
    with subprocess.Popen(command, stdout=subprocess.PIPE, start_new_session=True) as process:
        assert process.stdout
        try:
            while select.select([process.stdout], [], [], SILENCE_LIMIT_S)[0]:
                if not (data := os.read(process.stdout.fileno(), 4096)):
                    break
                output += data
            else:
                raise SoakError(f"hung after {len(output.split())} rounds")
            status = process.wait(SILENCE_LIMIT_S)
        except subprocess.TimeoutExpired:
            raise SoakError("hung at exit") from None
        finally:
            if process.returncode is None:
                os.killpg(process.pid, signal.SIGKILL)
    if status != 0:
        raise SoakError(f"ended with status {status} after {len(output.split())} rounds")
    return [int(line) for line in output.split()]


def growth_kib(sizes: list[int]) -> float:
    """From the second quarter of the run to the last. In the first, caches and arenas fill."""
    quarter = len(sizes) // 4
    if quarter == 0:
        raise SoakError("too few rounds to judge memory by")
    return statistics.median(sizes[-quarter:]) - statistics.median(sizes[quarter : 2 * quarter])


def check_memory(sizes: list[int], python: str, churn: Path, seconds: float) -> None:
    growth = growth_kib(sizes)
    print(f"{len(sizes)} rounds; memory ended at {sizes[-1]} KiB, and grew by {growth:.0f} KiB")
    if growth > GROWTH_LIMIT_KIB:
        print("Running stock python, to see how much of that is its own.", flush=True)
        stock_growth = growth_kib(run_churn([python], churn, seconds))
        if growth - stock_growth > GROWTH_LIMIT_KIB:
            raise SoakError(f"memory grew by {growth:.0f} KiB, and python's by {stock_growth:.0f}")


def check_profile(reporter: Path, profile: Path, rounds: int) -> None:
    done = subprocess.run([reporter, profile, "--format=json"], stdout=subprocess.PIPE)
    if done.returncode != 0:
        raise SoakError("the profile is unreadable")
    report = json.loads(done.stdout)
    processes, expected = len(report["processes"]), 1 + 2 * rounds
    print(
        f"{processes} processes, {report['cpu_s']:.1f} s of CPU, "
        f"{report['lost_samples']} lost samples, {profile.stat().st_size // 1024} KiB of profile"
    )
    if not report["complete"]:
        raise SoakError("the profile is incomplete")
    if processes != expected:
        raise SoakError(f"the profile should hold {expected} processes")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", required=True, type=Path, help="the folder that holds profpython")
    parser.add_argument("--python", required=True, help="the interpreter that it was built for")
    parser.add_argument("--seconds", type=float, default=600)
    parser.add_argument("--native", action="store_true", help="soak --prof-native")
    parser.add_argument("--memory", action="store_true", help="soak --prof-memory")
    options = parser.parse_args()
    churn = FOLDER / ("native_churn.py" if options.native else "churn.py")
    commands = options.bin.absolute()
    with tempfile.TemporaryDirectory(prefix="profpython-soak-") as folder:
        profile = Path(folder, "soak.profpy")
        settings = [f"--prof-output={profile}", "--prof-rate=1000", "--prof-quiet"]
        settings += ["--prof-native"] if options.native else []
        settings += ["--prof-memory"] if options.memory else []
        try:
            sizes = run_churn([str(commands / "profpython"), *settings], churn, options.seconds)
            check_profile(commands / "profpython-report", profile, len(sizes))
            check_memory(sizes, options.python, churn, options.seconds)
        except SoakError as error:
            print(f"The soak failed: {error}", file=sys.stderr)
            return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
