"""What grows in a long run: the aggregator, reports, --live and exports."""

import math
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from harness import kernel, profile_generator, profiles
from harness.failures import Failure, MeasurementError
from harness.process_tree import Command, Exit, ProcessTree, run_command, scratch_folder
from harness.settings import PROGRAMS, Settings
from harness.streams import Series, run_series
from harness.tables import MEGABYTE, Findings, Table

RANDOM_STACKS_S = 30
HOURS = (1, 100)
SAMPLES_PER_HOUR = 3600 * profile_generator.RATE_HZ
EXPORTED_SAMPLES = 1_000_000
FORMATS = ("chrome", "firefox", "speedscope", "pprof", "collapsed")
LIVE_REFRESHES = 3
LIVE_HEADING = b"profpython: "
ALLOWANCE_S = 180

Figures = dict[str, str]


def megabytes(size_bytes: int) -> str:
    return f"{size_bytes / MEGABYTE:,.1f} MB"


def figures_of(process: Exit) -> Figures:
    return {"CPU time": f"{process.cpu_s:.2f} s", "peak memory": megabytes(process.peak_rss_bytes)}


def record_random_stacks(settings: Settings) -> Figures:
    seconds = str(RANDOM_STACKS_S * settings.scale)
    command = profiles.profpython_command(settings, PROGRAMS / "random_stacks.py", seconds)
    with scratch_folder() as folder:
        start_s = time.monotonic()
        run = run_command(settings, command, folder, ALLOWANCE_S).checked()
        size = megabytes(profiles.profile_in(folder).stat().st_size)
    exit_s = start_s + run.root.wall_s - run.result()
    return figures_of(run.aggregator()) | {"file": size, "wait at the exit": f"{exit_s:.2f} s"}


def run_report(settings: Settings, folder: Path, *options: str) -> Exit:
    # A process's peak RSS starts at that of its parent, so a small shell starts the report and
    # leaves it to be reaped as an orphan.
    report: Command = [settings.profpython_report, profiles.profile_in(folder), *options]
    run = run_command(settings, ["sh", "-c", '"$@" &', "sh", *report], folder, ALLOWANCE_S)
    if len(run.orphans) != 1 or run.orphans[0].status != 0:
        raise run.error("the report failed")
    return run.orphans[0]


def summarize(settings: Settings, hours: int) -> Figures:
    with scratch_folder() as folder:
        path = folder / profiles.PROFILE_NAME
        cpu_s = profile_generator.write_profile(path, settings.scaled(hours * SAMPLES_PER_HOUR))
        if hours == min(HOURS):
            report = profiles.read_json_report(settings, folder)
            if not report["complete"] or not math.isclose(report["cpu_s"], cpu_s, rel_tol=1e-3):
                raise MeasurementError(f"the report shows {report['cpu_s']} s of {cpu_s} s")
        return figures_of(run_report(settings, folder)) | {"file": megabytes(path.stat().st_size)}


def watch_live(settings: Settings, hours: int) -> Figures:
    """The profile goes on growing meanwhile. The first refresh has to read all of it."""
    with scratch_folder() as folder, (folder / profiles.PROFILE_NAME).open("wb") as file:
        profile = profile_generator.GrowingProfile(file)
        profile.add_samples(settings.scaled(hours * SAMPLES_PER_HOUR))
        command: Command = [settings.profpython_report, profiles.PROFILE_NAME, "--live"]
        with ProcessTree(settings, command, folder, ALLOWANCE_S) as tree:

            def cpu_s_after(refreshes: int) -> float:
                while (folder / "stdout").read_bytes().count(LIVE_HEADING) < refreshes:
                    if not tree.is_running():
                        raise tree.finish().error("the view ended early")
                    time.sleep(0.5)
                    profile.add_samples(1)
                return kernel.process_cpu_s(tree.pid)

            first_s = cpu_s_after(1)
            refresh_s = (cpu_s_after(1 + LIVE_REFRESHES) - first_s) / LIVE_REFRESHES
    return {"CPU time": f"{refresh_s:.3f} s"}


def export(settings: Settings, name: str) -> Figures:
    with scratch_folder() as folder:
        samples = settings.scaled(EXPORTED_SAMPLES)
        profile_generator.write_profile(folder / profiles.PROFILE_NAME, samples)
        report = run_report(settings, folder, f"--format={name}", "--output=export")
        return figures_of(report) | {"file": megabytes((folder / "export").stat().st_size)}


def once(measure_row: Callable[[], Figures]) -> Series[Figures]:
    return Series(lambda _repeat: measure_row(), 1)


def measure(settings: Settings) -> Findings:
    subject = f"the aggregator, for {RANDOM_STACKS_S} s of random deep stacks"
    rows = {subject: once(partial(record_random_stacks, settings))}
    for hours in HOURS:
        rows[f"a text report of {hours} h"] = once(partial(summarize, settings, hours))
    for hours in HOURS:
        rows[f"a refresh of `--live` after {hours} h"] = once(partial(watch_live, settings, hours))
    for name in FORMATS:
        rows[f"{name}, of {EXPORTED_SAMPLES:,} samples"] = once(partial(export, settings, name))
    results = run_series(rows)

    table = Table(
        "One run of each. All but the first are of generated profiles, whose samples fall at "
        f"random on {profile_generator.STACKS:,} stacks in {profile_generator.PROCESSES} "
        "processes. Hours are of CPU time.",
        ["measure", "CPU time", "peak memory", "file", "wait at the exit"],
    )
    for subject, runs in results.items():
        if isinstance(runs, Failure):
            table.add_failure(subject, runs)
        else:
            table.add(subject, *(runs[0].get(column, "") for column in table.columns[1:]))
    return Findings([table], results)
