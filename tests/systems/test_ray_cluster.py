"""profpython.ray, on a cluster of two nodes that runs under stock python.

Those that share the cluster run in this order, since the last of them kills a node.
"""

import shutil
import stat
import time
from pathlib import Path

import pytest
from harness import PROGRAMS, STOCK, Report
from loopback import only_loopback, ray_variables
from two_nodes import SYSTEM_PATH, two_nodes

OWN_PROGRAMS = Path(__file__).parent / "programs"
JOB = OWN_PROGRAMS / "ray_cluster_job.py"
PACKAGE_FOLDER = Path(__file__).parents[2] / "python"
DRIVER_ENV = {"PYTHONPATH": f"{PROGRAMS}:{PACKAGE_FOLDER}"}
ANSWERS = ["hello head-node", "hello other-node"]
CLOCK_AHEAD_S = 3600


@pytest.fixture(scope="module")
def cluster(module_runner):
    """Only the driver has the Python package. The second node has profpython in another place,
    and its clock is an hour ahead."""
    runner = module_runner
    copy = runner.base / "other installation"
    for part in ("bin", "lib/profpython"):
        shutil.copytree(runner.build.folder.parent / part, copy / part)
    clock = runner.base / "clock_ahead.so"
    compiler = ["cc", "-D_GNU_SOURCE", "-shared", "-fPIC", "-o", clock]
    runner.run([*compiler, OWN_PROGRAMS / "clock_ahead.c"]).succeeded()
    head_env = {"PYTHONPATH": PROGRAMS, "PATH": f"{runner.build.folder}:{SYSTEM_PATH}"}
    other_env = {"PYTHONPATH": PROGRAMS, "PATH": f"{copy}/bin:{SYSTEM_PATH}", "LD_PRELOAD": clock}
    with two_nodes(runner, head_env, other_env) as hosts:
        yield hosts


def start_job(cluster, name, *words, python=(STOCK,)):
    """Returns once the job's work is done, if it was told to wait."""
    head, _ = cluster
    head.runner.truth_log.write_text("")
    job = head.start(*python, JOB, name, *words, env=DRIVER_ENV)
    if "wait" in words:
        assert [job.read_line() for _ in range(3)] == [*ANSWERS, "waiting"], job.finish().stderr
    return job


def find_on(host, pattern):
    return host.run("find", host.variables["RAY_TMPDIR"], "-name", pattern).stdout.splitlines()


def assert_only_the_head_is_there(work, name, reason):
    runner = work.runner
    report = runner.report(runner.folder / name)
    work.assert_matches(report.seconds("head_task"), runner.truth()["head_task"])
    assert {process["host"] for process in report["processes"]} == {"head-node"}
    assert not report["complete"]
    (missing,) = report["missing"]
    assert missing["host"] == "other-node"
    assert reason in missing["reason"]
    assert "Work on other-node is missing" in runner.run_reporter(name).succeeded().stdout


@pytest.fixture(scope="module")
def whole_job(cluster, module_runner):
    """A job under profpython, while another one works on the same cluster."""
    neighbour = cluster[0].start(STOCK, OWN_PROGRAMS / "ray_cluster_neighbour.py", env=DRIVER_ENV)
    started = time.monotonic()
    job = start_job(cluster, "job.profpy", "wait", python=module_runner.command())
    neighbour.write_line()
    neighbours_python = neighbour.read_line()
    neighbour.finish().succeeded()
    on_nodes = [find_on(host, "*.profpy") for host in cluster]
    others_header = cluster[1].run(
        "od", "-An", "-tu8", "--endian=big", "-j12", "-N8", on_nodes[1][0]
    )
    outcome = job.finish().succeeded()
    return {
        "outcome": outcome,
        "elapsed_s": time.monotonic() - started,
        "report": module_runner.report(module_runner.folder / "job.profpy"),
        "truth": module_runner.truth(),
        "neighbours_python": neighbours_python,
        "others_start_s": int(others_header.stdout) / 1e6,
        "left_behind": [path for host in cluster for path in find_on(host, "*profpy*")],
    }


def test_one_profile_holds_the_driver_and_both_nodes(whole_job, module_work):
    report, truth = whole_job["report"], whole_job["truth"]
    assert report["complete"]
    for name in ("driver_work", "head_task", "other_method"):
        assert truth[name] > 0
        module_work.assert_matches(report.seconds(name), truth[name], what=name)
    assert {process["host"] for process in report["processes"]} == {"head-node", "other-node"}
    assert [process["role"] for process in report["processes"]].count("main") == 1


def test_the_summary_names_the_hosts_and_warns_of_nothing(whole_job, module_runner):
    outcome = module_runner.run_reporter("job.profpy").succeeded()
    assert outcome.stderr == ""
    assert "CPU on 2 hosts" in outcome.stdout
    assert "still running" not in outcome.stdout
    assert "profpython-report (not profiled)" not in outcome.stdout


def test_one_line_says_where_the_private_profile_is(whole_job, module_runner):
    assert whole_job["outcome"].messages == ["profpython: the job's profile is job.profpy"]
    assert stat.S_IMODE((module_runner.folder / "job.profpy").stat().st_mode) == 0o600


def test_a_wrong_clock_is_corrected(whole_job):
    assert whole_job["others_start_s"] > time.time() + CLOCK_AHEAD_S / 2
    assert whole_job["report"]["elapsed_s"] <= whole_job["elapsed_s"]


def test_another_job_is_left_alone(whole_job):
    assert whole_job["neighbours_python"] == Path(STOCK).name
    assert whole_job["report"].seconds("neighbours_method") == 0


def test_nothing_stays_on_the_nodes(whole_job):
    assert whole_job["left_behind"] == []


def test_an_output_that_cannot_be_written_is_one_warning(cluster):
    outcome = start_job(cluster, "no/such/folder.profpy").finish().succeeded()
    assert outcome.stdout.splitlines() == ANSWERS
    assert outcome.messages == [
        "profpython: warning: cannot write the profile no/such/folder.profpy; "
        "running without the profiler"
    ]


def test_a_failing_job_and_a_node_without_profpython_cost_nothing_else(cluster, module_work):
    launcher = module_work.runner.base / "other installation/bin/profpython"
    hidden = launcher.rename(launcher.with_name("hidden"))
    try:
        outcome = start_job(cluster, "bare.profpy", "raise").finish()
    finally:
        hidden.rename(launcher)
    assert outcome.stdout.splitlines() == ANSWERS, outcome.stderr
    assert outcome.status == 1
    assert "LookupError: the job's own" in outcome.stderr
    assert_only_the_head_is_there(module_work, "bare.profpy", "not installed")


def test_a_lost_node_costs_only_its_own_part(cluster, module_work):
    job = start_job(cluster, "lost.profpy", "wait")
    cluster[1].kill()
    (message,) = job.finish().succeeded().messages
    assert message.startswith("profpython: the job's profile is lost.profpy, without other-node")
    assert_only_the_head_is_there(module_work, "lost.profpy", "the node")


def test_nodes_started_under_profpython_record_all_their_work(runner, work):
    work.lengthen()
    under = [runner.launcher, "--prof-quiet", "--prof-output=nodes/", "--prof-run"]
    env = {"PYTHONPATH": PROGRAMS}
    with two_nodes(runner, env, env, under) as hosts:
        job = hosts[0].start(STOCK, JOB, "unused", env={**DRIVER_ENV, "PROFPYTHON_OFF": "1"})
        assert job.finish().succeeded().stdout.splitlines() == ANSWERS
        paths = [next(runner.folder.glob(f"nodes/*-{host.name}-*.profpy")) for host in hosts]
        for host, path in zip(hosts, paths, strict=True):
            assert "still recording" in host.run(runner.build.reporter, path).stderr
    assert not (runner.folder / "unused").exists()
    report = Report(runner.run_reporter(*paths, "--format=json").json())
    for name in ("head_task", "other_method"):
        assert runner.truth()[name] > 0
        work.assert_matches(report.seconds(name), runner.truth()[name], what=name)


def test_a_cluster_that_the_driver_starts_is_counted_once(runner, work):
    work.lengthen()
    with ray_variables() as variables:
        env = {**variables, **DRIVER_ENV}
        runner.profiled(JOB, "job.profpy", under=only_loopback(), env=env).succeeded()
    report = runner.report(runner.folder / "job.profpy")
    assert report["complete"]
    assert runner.truth().keys() == {"driver_work", "head_task", "other_method"}
    work.assert_recorded(runner.folder / "job.profpy")
    programs = [(row["pid"], *row["argv"]) for row in report["processes"] if row["profiled"]]
    assert len(programs) == len(set(programs))
