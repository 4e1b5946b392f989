"""Allocations, resident memory and deaths, against known amounts."""

import ctypes.util
import json
import os
import signal
import sysconfig

import pytest
from harness import line_of, program, wait_until

CASES = program("memory_cases")
MB = 1_000_000


def record(runner, case, *options, **settings):
    outcome = runner.profiled("--prof-memory", *options, CASES, case, **settings).succeeded()
    return runner.report(), outcome.stdout


def rows_at(report, name):
    place = (str(CASES), line_of(CASES, f"# at: {name}"))
    return [row for row in report["lines"] if (row["file"], row["line"]) == place]


def bytes_at(report, name, field="live_bytes"):
    return sum(row.get(field, 0) for row in rows_at(report, name))


def sampled(truth):
    return pytest.approx(truth, rel=0.10)


def exactly(truth):
    """A line also makes a few small objects, any of which may be a sample."""
    return pytest.approx(truth, abs=2 * MB)


def assert_small_objects(report, output):
    for name, truth in json.loads(output.splitlines()[0]).items():
        assert bytes_at(report, name) == sampled(truth)
        assert bytes_at(report, name, "peak_bytes") == sampled(truth)
        assert bytes_at(report, name, "native_live_bytes") == 0
        assert bytes_at(report, "garbage", "allocated_bytes") == sampled(truth)
    assert bytes_at(report, "garbage") == exactly(0)


def assert_everything(report, output):
    assert_small_objects(report, output)
    assert bytes_at(report, "array") == exactly(60 * MB)
    assert bytes_at(report, "bytes") == exactly(70 * MB)
    assert bytes_at(report, "bytes", "native_live_bytes") == 0
    assert bytes_at(report, "passing", "allocated_bytes") == exactly(80 * MB)
    assert bytes_at(report, "passing", "peak_bytes") == exactly(0)


@pytest.mark.parametrize(
    "case", ["in_a_worker", pytest.param("in_a_thread", marks=pytest.mark.short)]
)
def test_lines_hold_what_they_allocated(runner, case):
    assert_everything(*record(runner, case))


@pytest.mark.parametrize("allocator", ["malloc", "debug"])
def test_nothing_is_counted_twice_under_other_allocators(runner, allocator):
    if allocator == "malloc" and sysconfig.get_config_var("Py_GIL_DISABLED"):
        allocator = "mimalloc_debug"  # It has no other kind.
    assert_small_objects(*record(runner, "small_objects", env={"PYTHONMALLOC": allocator}))


@pytest.mark.short
def test_tracemalloc_works_and_is_not_charged_to_the_program(runner):
    report, output = record(runner, "beside_tracemalloc", env={"PYTHONTRACEMALLOC": "1"})
    assert_small_objects(report, output)
    assert output.splitlines()[1] == "12"  # Tens of megabytes.


@pytest.mark.parametrize("preloaded", [None, "jemalloc"])
@pytest.mark.short
def test_malloc_and_its_kin_are_followed(runner, preloaded):
    library = preloaded and ctypes.util.find_library(preloaded)
    assert library or not preloaded, "install libjemalloc2"
    if preloaded and runner.build.is_sanitized:
        pytest.skip("ASan brings an allocator of its own")
    report, _ = record(runner, "c_allocators", env={"LD_PRELOAD": library})
    held = {"malloc": 51, "calloc": 52, "aligned": 53, "posix": 54, "realloc": 55}
    for name, megabytes in {**held, "outgrown": 0, "freed": 0}.items():
        assert bytes_at(report, name, "native_live_bytes") == exactly(megabytes * MB), name
    assert bytes_at(report, "pages", "native_live_bytes") == sampled(50 * MB)
    assert bytes_at(report, "realloc", "allocated_bytes") == exactly(35 * MB)
    assert bytes_at(report, "freed", "peak_bytes") == exactly(56 * MB)
    assert sum(row.get("live_bytes", 0) for row in report["lines"]) == sampled(315 * MB)


def test_of_a_mapping_only_touched_pages_are_held(runner):
    report, _ = record(runner, "mappings")
    assert bytes_at(report, "forbidden", "allocated_bytes") == exactly(0)
    assert bytes_at(report, "sparse", "allocated_bytes") == exactly(80 * MB)
    assert bytes_at(report, "sparse") == exactly(50 * MB)
    assert bytes_at(report, "brief", "peak_bytes") == exactly(50 * MB)
    assert bytes_at(report, "brief") == exactly(0)


def test_a_reserve_is_held_by_the_lines_that_touch_it(runner):
    report, _ = record(runner, "reserve")
    assert bytes_at(report, "reserve") == exactly(0)
    assert bytes_at(report, "one user") == sampled(60 * MB)
    assert bytes_at(report, "another user") == sampled(80 * MB)


def test_a_fork_neither_holds_nor_frees_what_it_inherits(runner):
    report, _ = record(runner, "inheritance")
    for field in ("allocated_bytes", "peak_bytes", "live_bytes"):
        assert bytes_at(report, "inherited", field) == exactly(100 * MB)
        assert bytes_at(report, "child's own", field) == exactly(60 * MB)


def test_the_peak_is_that_of_the_whole_run(runner):
    report, _ = record(runner, "overlapping_workers")
    assert bytes_at(report, "worker", "allocated_bytes") == exactly(240 * MB)
    assert bytes_at(report, "worker", "peak_bytes") == exactly(140 * MB)
    assert bytes_at(report, "worker") == exactly(0)


def kill_when_recorded(runner, process):
    pid = int(process.read_line())
    wait_until(lambda: bytes_at(runner.report(), "doomed") > 0, "the block to be recorded")
    os.kill(pid, signal.SIGKILL)
    return pid


def test_a_killed_worker_shows_what_it_held_and_how_it_died(runner):
    process = runner.start(runner.command("--prof-memory", CASES, "killed_workers", quiet=False))
    pid = kill_when_recorded(runner, process)
    outcome = process.finish().succeeded()
    assert outcome.stdout.split() == [str(-signal.SIGKILL), str(-signal.SIGABRT)]
    assert "killed by SIGKILL" in outcome.stderr
    report = runner.report()
    assert bytes_at(report, "doomed", "peak_bytes") == exactly(90 * MB)
    assert bytes_at(report, "doomed") == exactly(90 * MB)
    root, killed, crashed = report["processes"]
    assert "death" not in root
    assert (killed["pid"], killed["death"]["signal"]) == (pid, signal.SIGKILL)
    assert crashed["death"]["signal"] == signal.SIGABRT


def test_the_death_of_the_root_is_seen_from_outside(runner):
    process = runner.start(runner.command("--prof-memory", CASES, "doomed"))
    kill_when_recorded(runner, process)
    (root,) = runner.final_report()["processes"]  # It has not been waited for yet.
    assert root["death"]["signal"] == signal.SIGKILL


def test_a_leak_is_flagged_and_neither_a_cache_nor_a_result_is(runner):
    report, _ = record(runner, "leak_and_cache")
    assert bytes_at(report, "leak") == exactly(120 * MB)
    assert bytes_at(report, "cache") == exactly(50 * MB)
    leaks = [row for row in report["lines"] if row.get("leak_bytes_per_s")]
    assert leaks == rows_at(report, "leak")


def test_code_at_a_reused_address_is_told_apart(runner):
    report, _ = record(runner, "reused_code")
    held = {os.path.basename(row["file"]): row.get("live_bytes") for row in report["lines"]}
    assert (held["even"], held["odd"]) == (exactly(40 * MB), exactly(80 * MB))


@pytest.mark.short
def test_one_line_is_divided_among_labels(runner):
    record(runner, "labelled")
    assert bytes_at(runner.label_report("large"), "labelled") == exactly(30 * MB)


def test_pages_that_workers_share_are_resident_once(runner):
    process = runner.start(runner.command(CASES, "sharing_workers"))
    for _ in range(3):
        process.read_line()

    def are_all_seen():
        """A report also makes the aggregator read the sizes of the processes."""
        rows = [row for row in runner.report()["processes"] if row["profiled"]]
        return sum(row.get("peak_resident_bytes", 0) > 100 * MB for row in rows) == 4

    wait_until(are_all_seen, "the size of each process")
    process.finish().succeeded()
    report = runner.report()
    root, *workers = (row["peak_resident_bytes"] for row in report["processes"])
    assert min(root, *workers) > 100 * MB
    added = sum(worker - root for worker in workers)
    assert root + 0.5 * added < report["peak_resident_bytes"] < root + 3 * 20 * MB + 60 * MB
    assert all("live_bytes" not in row for row in report["lines"])


def test_pages_of_a_fork_that_has_not_said_hello_are_resident_once(runner):
    script = '$| = 1; $x = "x"; $x x= 3e8; if (fork) { wait } else { print "\\n"; <STDIN> }'
    code = f"import subprocess; subprocess.run(['perl', '-e', {script!r}], check=True)"
    process = runner.start(runner.command("-c", code))
    process.read_line()

    def are_both_seen():
        rows = runner.report()["processes"]
        return sum(row.get("peak_resident_bytes", 0) > 300 * MB for row in rows) == 2

    wait_until(are_both_seen, "the size of the fork")
    process.finish("\n").succeeded()
    assert runner.report()["peak_resident_bytes"] < 450 * MB


def test_mapped_pages_that_workers_write_to_count_for_each(runner, tmp_path):
    (tmp_path / "data").write_bytes(bytes(100 * MB))
    process = runner.start(runner.command(CASES, "copying_workers", tmp_path / "data"))
    process.read_line()
    wait_until(lambda: runner.report().get("peak_resident_bytes", 0) > 300 * MB, "three copies")
    process.finish().succeeded()


def test_a_brief_spike_counts_for_the_resident_peak(runner):
    calm = runner.record(CASES, "tell")["peak_resident_bytes"]
    spike = runner.record(CASES, "spike")["peak_resident_bytes"]
    shadow = 100 * MB / 8 if runner.build.is_sanitized else 0
    assert spike - calm == sampled(100 * MB + shadow)
