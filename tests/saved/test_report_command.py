"""profpython-report's command line and failures, on a profile that an earlier release saved."""

import gzip
import json
import os
import pstats
import re
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from confinement import after_shell
from harness import Report, wait_until
from raw_profile import RawProfile
from terminal import Terminal

SAVED = Path(__file__).parents[1] / "profiles" / "version-1.profpy"


def assert_refused(outcome, cause):
    assert (outcome.status, outcome.stdout) == (2, "")
    (line,) = outcome.stderr.splitlines()
    assert line.startswith("profpython-report: ")
    assert cause in line


def test_saved_profile_keeps_its_values(runner):
    report = runner.report(SAVED)
    totals = {name: value for name, value in report.items() if not isinstance(value, list)}
    assert totals == {
        "version": 1,
        "complete": True,
        "elapsed_s": 2.596992,
        "cpu_s": 0.724077,
        "profiler_cpu_s": 0.030212,
        "lost_samples": 0,
        "rate_hz": 93.9,
    }
    assert [(row["id"], row["parent_id"], row["role"]) for row in report["processes"]] == [
        (1, None, "main"),
        (2, 1, "resource tracker"),
        (3, 1, "multiprocessing pool worker"),
        (4, 1, "multiprocessing pool worker"),
    ]
    assert report.seconds("sum_squares") == 0.535849
    assert (report["lines"][0]["function"], report["lines"][0]["line"]) == ("sum_squares", 10)


def test_saved_profile_with_every_feature_keeps_its_values(runner):
    report = runner.report(SAVED.with_name("version-1-features.profpy"))
    lines = {row["line"]: row for row in report["lines"] if row["file"].endswith("/features.py")}
    assert (report["complete"], report["cpu_s"], report["paused_s"]) == (True, 0.606615, 0.686116)
    assert report["peak_resident_bytes"] == 107048960
    assert report["processes"][3]["death"]["signal"] == 9
    assert [(row["name"], row["cpu_s"]) for row in report["labels"]] == [("pack", 0.483399)]
    assert lines[18]["await_s"] == 0.292951
    assert lines[22]["peak_bytes"] == 60000033
    assert (lines[23]["native_s"], lines[23]["system_s"]) == (0.224975, 0.023037)
    assert report.seconds("deflate") > 0.2


def test_totals_agree_with_another_reader_and_with_each_other(runner):
    report = runner.report(SAVED)
    stacks = RawProfile(SAVED).cpu_by_stack()
    for name in ("sum_squares", "mapstar", "_find_and_load"):
        expected = sum(seconds for stack, seconds in stacks.items() if name in stack)
        assert report.seconds(name) == pytest.approx(expected)
    for rows, field in [("processes", "cpu_s"), ("functions", "self_cpu_s"), ("lines", "cpu_s")]:
        assert sum(row[field] for row in report[rows]) == pytest.approx(report["cpu_s"])


def test_source_comes_from_the_profile(runner):
    text = runner.run_reporter(SAVED, "--view", "lines").succeeded().stdout
    assert "total += number * number" in text


def test_files_are_merged(runner):
    one = runner.report(SAVED)
    two = Report(runner.run_reporter(SAVED, SAVED, "--format=json").json())
    assert [row["id"] for row in two["processes"]] == list(range(1, 9))
    assert len(two["functions"]) == len(one["functions"])
    assert two.seconds("sum_squares") == pytest.approx(2 * one.seconds("sum_squares"))
    assert two["elapsed_s"] == one["elapsed_s"]


def test_one_process_can_be_chosen(runner):
    report = Report(runner.run_reporter(SAVED, "--process=3", "--format=json").json())
    (process,) = report["processes"]
    assert (process["id"], process["cpu_s"]) == (3, report["cpu_s"])
    assert 0 < report.seconds("sum_squares") < runner.report(SAVED).seconds("sum_squares")


@pytest.mark.parametrize("arguments", [[], [".profpython/"]])
def test_newest_profile_of_a_folder_is_read(runner, arguments):
    folder = runner.folder / ".profpython"
    assert_refused(runner.run_reporter(*arguments), ".profpython")
    folder.mkdir()
    assert_refused(runner.run_reporter(*arguments), "no profile")
    shutil.copy(SAVED, folder / "b.profpy")
    for name, modified_s in [("a.profpy", 1), ("c.profpy", 1), ("notes.txt", 2**31)]:
        (folder / name).write_text("not this one")
        os.utime(folder / name, (modified_s, modified_s))
    assert "sum_squares" in runner.run_reporter(*arguments).succeeded().stdout


@pytest.mark.parametrize(
    ("argument", "cause"),
    [
        ("--colour", "unknown option --colour"),
        ("--view=flame", "--view=summary|tree|lines|processes"),
        ("--metric", "--metric=cpu|wall"),
        ("--all-frames=no", "wrong value"),
        ("--process=0", "--process=ID"),
        ("--process=5", "no process has the id 5"),
        ("missing\n\x1b.profpy", "no such file"),
        ("-omissing/report.txt", "cannot write missing/report.txt"),
        ("-o/dev/full", "no space left"),
        ("--metric=peak", "--prof-memory"),
        ("--label=lost", "no label is named 'lost'"),
        ("--since=-1", "--since=SECONDS"),
        ("--since=2 --until=1.5", "later than --since"),
        ("--diff=missing", "cannot read missing"),
        ("--diff=x --format=pprof", "cannot show --diff"),
        ("--diff=x --fail-over=nan", "--fail-over=PERCENT"),
        ("--diff=x --view=findings", "cannot show --diff"),
        ("--diff=x --view=tasks", "cannot show --diff"),
        ("--fail-over=5", "needs --diff"),
        ("--format=pstats --metric=live", "cannot carry --metric=live"),
        ("--open --format=json", "--open shows only"),
        ("--live -o live.txt", "--live is text"),
    ],
)
def test_wrong_use_is_one_line(runner, argument, cause):
    assert_refused(runner.run_reporter(SAVED, *argument.split(" ")), cause)


def test_every_option_in_the_help_is_documented(runner):
    options = set(re.findall(r"--[a-z-]+", runner.run_reporter("--help").succeeded().stdout))
    page = "".join(path.read_text() for path in (Path(__file__).parents[2] / "docs").glob("*.md"))
    assert "--view" in options
    assert [option for option in options if option not in page] == []


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (b"profpy\x01", b"profpy\x03", "newer version"),
        (b"profpy\x01", b"pickle\x01", "not a profpython profile"),
        (b"total += number", b"total -= number", "checksum"),
    ],
)
def test_unreadable_file_is_one_line(runner, old, new, cause):
    runner.profile.write_bytes(SAVED.read_bytes().replace(old, new))
    assert_refused(runner.run_reporter(runner.profile), cause)


@pytest.mark.parametrize("size", [0, 5, 30, 20_000, -1])
def test_cut_profile_opens_with_one_warning(runner, size):
    runner.profile.write_bytes(SAVED.read_bytes()[:size])
    outcome = runner.run_reporter(runner.profile, "--format=json")
    assert outcome.json()["complete"] is False
    (warning,) = outcome.stderr.splitlines()
    assert "cut off" in warning


def test_profile_is_read_from_a_pipe(runner):
    with subprocess.Popen(["cat", SAVED], stdout=subprocess.PIPE) as cat:
        outcome = runner.run_reporter("/dev/stdin", "--format=json", stdin=cat.stdout)
    assert outcome.json() == runner.report(SAVED)


def test_name_of_the_output_picks_the_format_and_links_are_kept(runner):
    (runner.folder / "old").write_text("old")
    (runner.folder / "report.json").symlink_to("old")
    assert runner.run_reporter(SAVED, "-o", "report.json") == (0, "", "")
    assert json.loads((runner.folder / "old").read_text()) == runner.report(SAVED)
    runner.run_reporter(SAVED, "-o", "report.json", "--format=text").succeeded()
    assert (runner.folder / "old").read_text().startswith("profpython: ")


@pytest.mark.parametrize(
    ("file_name", "name"),
    [
        ("a.html", "html"),
        ("a.speedscope.json", "speedscope"),
        ("a.pb.gz", "pprof"),
        ("a.firefox.json", "firefox"),
        ("a.trace.json", "chrome"),
        ("a.folded", "collapsed"),
        ("a.prof", "pstats"),
        ("a.speedscope.json.old", "text"),
    ],
)
def test_longest_extension_picks_the_format(runner, file_name, name):
    runner.run_reporter(SAVED, "-o", file_name).succeeded()
    runner.run_reporter(SAVED, "-o", "named", f"--format={name}").succeeded()
    assert (runner.folder / file_name).read_bytes() == (runner.folder / "named").read_bytes()


def test_binary_format_is_kept_off_a_terminal(runner):
    with Terminal(runner, [runner.build.reporter, SAVED, "--format=pprof"]) as terminal:
        status, output = terminal.finish()
    assert (status, output.count("\n")) == (2, 1)
    assert "name a file with -o" in output


def make_browser(runner, name):
    """A command that keeps its arguments, alone in a folder."""
    path = runner.base / "browsers" / name
    path.parent.mkdir()
    path.write_text('#!/bin/sh\nprintf "%s\\n" "$@" > "$0.arguments"\n')
    path.chmod(0o755)
    return path


@pytest.mark.parametrize(
    ("name", "variable", "leading"),
    [
        ("xdg-open", None, []),
        ("xdg-open", "not-installed", []),
        ("a browser", "{path}", []),
        ("browser", "browser --new-window %s", ["--new-window"]),
    ],
)
def test_open_hands_the_report_to_a_browser(runner, name, variable, leading):
    browser = make_browser(runner, name)
    shutil.copy(SAVED, runner.profile)
    env = {"PATH": browser.parent, "BROWSER": variable and variable.format(path=browser)}
    assert runner.run_reporter(runner.profile, "--open", env=env).succeeded().stdout == ""
    report, kept = Path(f"{runner.profile}.html"), Path(f"{browser}.arguments")
    wait_until(lambda: kept.exists() and kept.read_text().endswith(".html\n"), "the browser")
    assert kept.read_text().splitlines() == [*leading, str(report)]
    assert "</html>" in report.read_text()


def test_open_without_a_browser_says_where_the_report_is(runner):
    env = {"PATH": runner.folder, "BROWSER": None, "TMPDIR": runner.folder}
    with subprocess.Popen(["cat", SAVED], stdout=subprocess.PIPE) as cat:
        outcome = runner.run_reporter("/dev/stdin", "--open", env=env, stdin=cat.stdout)
    (report,) = runner.folder.glob("*/report.html")
    assert outcome.succeeded().stderr.endswith(f"could be started; the report is {report}\n")


def test_slow_report_shows_progress_and_leaves_no_trace(runner):
    os.mkfifo(runner.profile)
    with Terminal(runner, [runner.build.reporter, runner.profile, "-o", "out.json"]) as terminal:
        terminal.expect("\rprofpython-report: reading the profile")
        runner.profile.write_bytes(SAVED.read_bytes())
        status, rest = terminal.finish()
    *_, drawn, blanks, after = ("profpython-report: reading the profile" + rest).split("\r")
    assert (status, after, blanks.strip()) == (0, "", "")
    assert "\n" not in rest
    assert len(blanks) >= len(drawn)


def test_failed_write_keeps_the_old_file(runner):
    report = runner.folder / "report.json"
    report.write_text("old")
    command = [runner.build.reporter, SAVED, "-o", report]
    assert_refused(runner.run([*after_shell("ulimit -f 1; trap '' XFSZ"), *command]), "too large")
    assert [(path, path.read_text()) for path in runner.folder.iterdir()] == [(report, "old")]


@pytest.mark.parametrize(("trap", "status"), [("''", 2), ("-", -signal.SIGXFSZ)])
def test_export_that_ends_halfway_leaves_only_the_old_file(runner, trap, status):
    report = runner.folder / "report.trace.json"
    report.write_text("old")
    limited = after_shell(f"ulimit -c 0; ulimit -f 150; trap {trap} XFSZ")
    command = [runner.build.reporter, SAVED.with_name("pytest.profpy"), "-o", report]
    assert runner.run([*limited, *command]).status == status
    assert [(path, path.read_text()) for path in runner.folder.iterdir()] == [(report, "old")]


def test_profile_is_never_overwritten(runner):
    shutil.copy(SAVED, runner.profile)
    assert_refused(runner.run_reporter(runner.profile, "-o", runner.profile), "is a profile")
    assert runner.profile.read_bytes() == SAVED.read_bytes()


@pytest.mark.parametrize("no_color", ["", "1"])
def test_terminal_gets_colour_unless_it_is_declined(runner, no_color):
    command = ["env", f"NO_COLOR={no_color}", runner.build.reporter, SAVED]
    with Terminal(runner, command) as terminal:
        status, output = terminal.finish()
    assert status == 0
    assert ("\x1b[" in output) == (not no_color)


def test_command_that_ends_the_summary_can_be_pasted(runner):
    profile = runner.folder / ("it's a $long name " * 6 + ".profpy")
    shutil.copy(SAVED, profile)
    command = runner.run_reporter(profile).succeeded().stdout.partition("More:")[2]
    path = f"{runner.build.folder}{os.pathsep}{os.environ['PATH']}"
    assert "Call tree" in runner.run(["sh", "-c", command], env={"PATH": path}).succeeded().stdout


def test_live_view_of_a_finished_run_is_its_summary(runner):
    outcome = runner.run_reporter(SAVED, "--live").succeeded()
    assert outcome.stdout == runner.run_reporter(SAVED).stdout
    assert "the run has ended" in outcome.stderr


def test_chosen_profile_is_named_with_its_program_and_age(runner):
    runner.run([runner.launcher, "--prof-output=runs/", "-m", "this"]).succeeded()
    (path,) = (runner.folder / "runs").glob("*.profpy")
    chosen = f"profpython-report: reading runs/{path.name}, a profile of this, started "
    said = runner.run_reporter("runs").succeeded().stderr
    assert re.match(re.escape(chosen) + r"\d+ (second|minute)s? ago\n", said)
    assert "reading" not in runner.run_reporter(path).succeeded().stderr


def test_empty_pstats_export_loads(runner):
    runner.run_reporter(SAVED, "--metric=await", "-o", "empty.pstats").succeeded()
    stats = pstats.Stats(str(runner.folder / "empty.pstats"))
    assert (stats.total_calls, stats.total_tt) == (0, 0)
    stats.sort_stats("cumulative").print_stats().print_callers()


def test_the_pprof_export_is_compressed(runner):
    path = runner.folder / "a.pb.gz"
    runner.run_reporter(SAVED, "-o", path).succeeded()
    assert path.stat().st_size < 0.6 * len(gzip.decompress(path.read_bytes()))
