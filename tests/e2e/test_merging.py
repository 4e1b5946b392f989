"""Profiles from several hosts: named one by one, or joined in one file."""

import importlib.util
import io
import os
from pathlib import Path

import msgpack
import pytest
from confinement import _unshare, after_shell
from harness import PROGRAMS, program

HOSTS = ("alpha", "beta")
HOUR_US = 3600 * 10**6
RANK = f"import sys; sys.path.insert(0, {str(PROGRAMS)!r}); import _truth; _truth.hot_spot(0.05)"


def load_joined_writer():
    path = Path(__file__).parents[2] / "python/profpython/_joined.py"
    specification = importlib.util.spec_from_file_location("joined", path)
    module = importlib.util.module_from_spec(specification)
    specification.loader.exec_module(module)
    return module.JoinedWriter


JoinedWriter = load_joined_writer()


def on_host(name):
    """Pids start again there, so they repeat between hosts."""
    return [
        *_unshare("--uts", "--pid", "--fork", "--kill-child", "--mount-proc"),
        *after_shell(f"hostname {name}"),
    ]


@pytest.fixture(scope="module")
def ranks(module_runner):
    """The profiles of one rank on each host, made one after the other in a shared folder."""
    runner = module_runner
    for host in HOSTS:
        command = [runner.launcher, "--prof-quiet", "--prof-output=profiles/", "-c", RANK]
        runner.run([*on_host(host), *command]).succeeded()
    return [next((runner.folder / "profiles").glob(f"*-{host}-*.profpy")) for host in HOSTS]


def join(runner, *parts, missing=()):
    """Each part is its bytes, and the keywords of `add_part`."""
    file = io.BytesIO()
    writer = JoinedWriter(file)
    for data, settings in parts:
        writer.add_part([data[:100], data[100:]], **settings)
    for host, reason in missing:
        writer.add_missing(host, reason)
    writer.finish()
    path = runner.folder / "joined.profpy"
    path.write_bytes(file.getvalue())
    return path


def start_s(path):
    return next(msgpack.Unpacker(io.BytesIO(path.read_bytes())))[3] / 1e6


def merged(runner, paths):
    return runner.run_reporter(*paths, "--format=json").json()


def test_equal_pids_on_different_hosts_stay_apart(module_runner, ranks):
    report = merged(module_runner, ranks)
    first, second = report["processes"]
    assert (first["host"], second["host"]) == HOSTS
    assert first["pid"] == second["pid"]
    assert first["id"] != second["id"]
    assert report["complete"]
    (row,) = [row for row in report["functions"] if row["name"] == "hot_spot"]
    each_s = [module_runner.report(rank).seconds("hot_spot") for rank in ranks]
    assert min(each_s) > 0
    assert row["total_cpu_s"] == pytest.approx(sum(each_s))


@pytest.mark.parametrize("view", ["summary", "tree", "lines", "processes"])
def test_every_view_names_the_hosts(module_runner, ranks, view):
    text = module_runner.run_reporter(*ranks, f"--view={view}").succeeded().stdout
    assert "CPU on 2 hosts" in text
    assert all(text.count(host) >= (2 if view == "processes" else 1) for host in HOSTS)
    assert "hosts" not in module_runner.run_reporter(ranks[0], f"--view={view}").stdout


def test_runs_are_placed_by_their_wall_clocks(module_runner, ranks):
    end_s = start_s(ranks[1]) + module_runner.report(ranks[1])["elapsed_s"]
    expected_s = pytest.approx(end_s - start_s(ranks[0]), abs=1e-4)
    assert merged(module_runner, ranks[::-1])["elapsed_s"] == expected_s


def test_a_joined_profile_reads_as_its_parts_do(runner, ranks):
    path = join(runner, *((rank.read_bytes(), {}) for rank in ranks))
    assert runner.report(path) == merged(runner, ranks)
    assert merged(runner, [path, path]) == merged(runner, ranks * 2)


def test_a_part_may_be_larger_than_a_record(runner, ranks):
    """It is a snapshot, whose last records are of a type that no release knows."""
    data = ranks[0].read_bytes()
    records = msgpack.Unpacker(io.BytesIO(data))
    ends = [records.tell() for _ in records]
    padding = msgpack.packb([63, bytes(1 << 20)]) * 5
    path = join(runner, (data[: ends[-3]] + padding, {"is_snapshot": True}), (data, {}))
    report = runner.report(path)
    assert report["complete"]
    assert len(report["processes"]) == 2


@pytest.mark.parametrize("ahead_us", [(HOUR_US, 0), (0, -HOUR_US)])
def test_a_known_error_of_a_clock_is_taken_out(runner, ranks, ahead_us):
    parts = [(rank.read_bytes(), {"clock_ahead_us": ahead_us[i]}) for i, rank in enumerate(ranks)]
    expected_s = merged(runner, ranks)["elapsed_s"] + 3600
    assert runner.report(join(runner, *parts))["elapsed_s"] == pytest.approx(expected_s, abs=1e-4)


def test_a_workers_root_is_not_the_main_process(runner, ranks):
    path = join(runner, (ranks[0].read_bytes(), {}), (ranks[1].read_bytes(), {"is_worker": True}))
    assert [row["role"] for row in runner.report(path)["processes"]] == ["main", "python -c"]


def test_a_live_run_is_whole_only_as_a_snapshot(runner):
    live = runner.start(runner.command(program("named_work"), "work"))
    assert live.read_line() == "started"
    runner.wait_for_root()
    assert not runner.report()["complete"]
    data = runner.profile.read_bytes()
    live.finish().succeeded()

    outcome = runner.run_reporter(join(runner, (data, {"is_snapshot": True})), "--view=processes")
    assert "main" in outcome.succeeded().stdout
    assert "running" not in outcome.stdout
    assert outcome.stderr == ""
    assert not runner.report(join(runner, (data, {})))["complete"]


def test_missing_hosts_are_named(runner, ranks):
    missing = [(f"node{number}", "the node was lost") for number in range(5)]
    path = join(runner, (ranks[0].read_bytes(), {}), missing=missing)
    report = runner.report(path)
    assert not report["complete"]
    assert [(row["host"], row["reason"]) for row in report["missing"]] == missing
    assert report["cpu_s"] == runner.report(ranks[0])["cpu_s"]
    text = runner.run_reporter(path).succeeded().stdout
    assert "Work on node0 is missing: the node was lost." in text
    assert "lists 2 more" in text


@pytest.mark.parametrize("view", ["summary", "tree", "lines", "processes"])
def test_a_job_that_lost_every_node_still_opens(runner, view):
    path = join(runner, missing=[("node\x1b", "the node was lost")])
    text = runner.run_reporter(path, f"--view={view}").succeeded().stdout
    assert "Work on node� is missing" in text


def test_a_joined_profile_opens_at_any_length(runner, ranks):
    path = join(runner, *((rank.read_bytes(), {}) for rank in ranks))
    size = path.stat().st_size
    for length in (size - 1, size * 3 // 4, size // 4, 20, 12, 5, 2):
        os.truncate(path, length)
        outcome = runner.run_reporter(path, "--format=json")
        assert not outcome.json()["complete"]
        assert "cut off" in outcome.stderr


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda data: data.replace(b"was lost", b"was Lost"), "checksum"),
        (lambda data: data.replace(b"hot_spot", b"hot_spat"), "checksum"),
        (lambda data: data + b"\x01", "out of place"),
        (lambda data: data.replace(b"profpy\x02", b"profpy\x03", 1), "newer"),
    ],
)
def test_damage_is_refused(runner, ranks, damage, cause):
    path = join(runner, (ranks[0].read_bytes(), {}), missing=[("beta", "the node was lost")])
    path.write_bytes(damage(path.read_bytes()))
    outcome = runner.run_reporter(path)
    assert outcome.status == 2
    assert cause in outcome.stderr


def test_an_impossible_clock_and_a_nested_join_are_refused(runner, ranks):
    data = ranks[0].read_bytes()
    nested = join(runner, (data, {})).read_bytes()
    for part in ((data, {"clock_ahead_us": 2**63}), (nested, {})):
        assert runner.run_reporter(join(runner, part)).status == 2


def test_a_report_never_replaces_a_joined_profile(runner, ranks):
    path = join(runner, (ranks[0].read_bytes(), {}))
    before = path.read_bytes()
    assert runner.run_reporter(ranks[0], "-o", path).status == 2
    assert path.read_bytes() == before
