"""Measures profpython against its targets, beside stock python and other profilers.

Prints Markdown tables, and writes the raw figures as JSON. A full run takes about half an hour on
two cores, and needs a quiet machine. The status is 1 if profpython could not be measured. A missed
target is only shown.
"""

import argparse
import dataclasses
import json
import math
import os
import signal
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from harness import machine
from harness.failures import Failure, MeasurementError, attempt
from harness.modes import MODES, PEER_MODES
from harness.process_tree import Command, run_command, scratch_folder
from harness.settings import EXTREMES, KNOWN_PROGRAMS, WORKLOADS, Settings
from harness.tables import Findings
from harness.tools import PEERS, TOOLS
from sections import (
    accuracy,
    attach,
    idle,
    labels,
    long,
    memory,
    overhead,
    page,
    predictions,
    ray,
    scale,
    size,
    startup,
)

SECTIONS = {
    module.__name__.removeprefix("sections."): module
    for module in (
        overhead,
        accuracy,
        attach,
        startup,
        labels,
        idle,
        memory,
        scale,
        size,
        long,
        page,
        ray,
        predictions,
    )
}
TOOL_NAMES = [tool.name for tool in (*TOOLS, *MODES, *PEER_MODES)]
WORKLOAD_NAMES = [*WORKLOADS, *EXTREMES, *KNOWN_PROGRAMS]
TIMEOUT_S = 20


def names_from(choices: Sequence[str]) -> Callable[[str], list[str]]:
    def parse(text: str) -> list[str]:
        for name in text.split(","):
            if name not in choices:
                raise argparse.ArgumentTypeError(f"{name!r} is not one of {', '.join(choices)}")
        return text.split(",")

    return parse


def positive(kind: Callable[[str], float]) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not kind(text) > 0:
            raise argparse.ArgumentTypeError("must be above zero")
        return kind(text)

    return number


def case_patterns(text: str) -> list[str]:
    for pattern in text.split(","):
        if not predictions.chosen_cases([pattern]):
            raise argparse.ArgumentTypeError(f"no case matches {pattern!r}")
    return text.split(",")


def absolute_path(text: str) -> Path:
    """Leaves links alone: a venv's python is one."""
    if not os.path.exists(text):
        raise argparse.ArgumentTypeError(f"{text} does not exist")
    return Path(os.path.abspath(text))


def make_parser() -> argparse.ArgumentParser:
    sections = "\n".join(f"  {name:13}{module.__doc__}" for name, module in SECTIONS.items())
    parser = argparse.ArgumentParser(
        description=__doc__,
        epilog=f"sections:\n{sections}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add(
        "sections",
        nargs="*",
        type=names_from(list(SECTIONS)),
        metavar="SECTION",
        help="default: all",
    )
    add("--bin", type=absolute_path, required=True, metavar="FOLDER", help="the build's bin folder")
    add(
        "--python",
        type=absolute_path,
        default=sys.executable,
        metavar="PATH",
        help="the stock python of the build, with requirements.txt installed (default: this one)",
    )
    add(
        "--python315",
        type=absolute_path,
        metavar="PATH",
        help="a Python 3.15 with requirements.txt installed, for profiling.sampling",
    )
    add(
        "--tools",
        type=names_from(TOOL_NAMES),
        default=TOOL_NAMES,
        metavar="A,B",
        help=f"for overhead and accuracy: {', '.join(TOOL_NAMES)}",
    )
    add(
        "--workloads",
        type=names_from(WORKLOAD_NAMES),
        default=WORKLOAD_NAMES,
        metavar="A,B",
        help=f"for overhead and size: {', '.join(WORKLOADS)}; "
        f"for overhead: {', '.join(EXTREMES)}; "
        f"for accuracy and attach: {', '.join(KNOWN_PROGRAMS)}",
    )
    add(
        "--pairs",
        type=positive(int),
        default=8,
        metavar="N",
        help="pairs for each workload; modes get half (default: %(default)s)",
    )
    add(
        "--peer-pairs",
        type=positive(int),
        metavar="N",
        help="pairs for each peer, and runs in accuracy (default: a fifth of --pairs, rounded up)",
    )
    add(
        "--scale",
        type=positive(float),
        default=1.0,
        metavar="X",
        help="multiplies all amounts of work; 0.05 is a smoke test",
    )
    add(
        "--timeout",
        type=positive(float),
        metavar="SECONDS",
        help=f"gives up on a tool that takes longer for one run (default: {TIMEOUT_S})",
    )
    add(
        "--cases",
        type=case_patterns,
        default=["*"],
        metavar="A,B",
        help="for predictions: slow, healthy, what_if, or names of cases, such as 'lock_*'",
    )
    add(
        "--twin-pairs",
        type=positive(int),
        default=3,
        metavar="N",
        help="for predictions: runs of each program and of its twin (default: %(default)s)",
    )
    kept = parser.add_mutually_exclusive_group().add_argument
    kept("--keep", type=Path, metavar="FOLDER", help="for predictions: keeps profiles and times")
    kept(
        "--judge",
        type=absolute_path,
        metavar="FOLDER",
        help="judges the predictions for what --keep kept, and runs no program",
    )
    add("--json", type=Path, metavar="FILE", help="default: bench.json in the build folder")
    return parser


def make_settings(options: argparse.Namespace) -> Settings:
    return Settings(
        bin_folder=options.bin,
        python=options.python,
        python315=options.python315,
        tools=options.tools,
        workloads=options.workloads,
        pairs=options.pairs,
        peer_pairs=options.peer_pairs or math.ceil(options.pairs / 5),
        scale=options.scale,
        timeout_s=options.timeout or TIMEOUT_S * max(1, options.scale),
        cases=options.cases,
        twin_pairs=options.twin_pairs,
        kept_folder=options.keep.absolute() if options.keep else options.judge,
        judges_only=options.judge is not None,
    )


def check_same_python(settings: Settings) -> None:
    """A ratio between two different interpreters would say nothing about the profiler."""

    def identity(*command: str | Path) -> str:
        probe: Command = [*command, "-c", "import sys; print(sys.prefix, sys.version)"]
        with scratch_folder() as folder:
            return run_command(settings, probe, folder).checked().output.strip()

    stock, profiled = identity(settings.python), identity(settings.profpython, "--prof-off")
    if stock != profiled:
        raise MeasurementError(f"profpython runs {profiled}, but --python is {stock}")


def peer_versions(settings: Settings) -> str:
    peers = (*PEERS, *PEER_MODES)
    versions = {p.name: attempt(p(settings).version) for p in peers if p.name in settings.tools}
    return ", ".join(
        f"{name} {version.label if isinstance(version, Failure) else version}"
        for name, version in versions.items()
    )


def as_json(value: object) -> object:
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return dataclasses.asdict(value)
    return str(value)


def run_section(name: str, settings: Settings) -> Findings:
    start_s = time.perf_counter()
    print(f"\n## {name.capitalize()}", flush=True)
    findings: Findings = SECTIONS[name].measure(settings)
    for table in findings.tables:
        print(f"\n{table.markdown()}", flush=True)
    print(f"[{name} took {time.perf_counter() - start_s:.0f} s]", file=sys.stderr)
    return findings


def main() -> int:
    options = make_parser().parse_intermixed_args()
    settings = make_settings(options)
    names = [name for group in options.sections for name in group]
    names = names or (["predictions"] if settings.judges_only else list(SECTIONS))
    json_path = options.json or settings.bin_folder.parent / "bench.json"
    try:
        if not settings.judges_only:
            check_same_python(settings)
        json_path.touch()
    except (MeasurementError, OSError) as error:
        print(f"bench: {error}", file=sys.stderr)
        return 2

    facts = machine.describe(settings)
    if {"overhead", "accuracy", "attach"} & set(names):
        facts["peers"] = peer_versions(settings) or "none"
    print("# Benchmark\n", *(f"- {name}: {text}" for name, text in facts.items()), sep="\n")

    sections: dict[str, Findings] = {}
    for name in names:
        sections[name] = run_section(name, settings)
        # Written after each section, so that an interrupted run keeps what it has.
        results = {"machine": facts, "settings": settings, "sections": sections}
        json_path.write_text(json.dumps(results, default=as_json, indent=1) + "\n")
    print(f"[raw figures are in {json_path}]", file=sys.stderr)
    return int(any(findings.has_failed for findings in sections.values()))


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
