"""The Firefox Profiler export, in that project's command line, which shares the viewer's code."""

import contextlib
import json
import os
import subprocess
import tempfile
from collections import Counter

import pytest
from harness import wait_until
from recording import MEMORY_METRICS, Totals, exactly, process_of

US_PER_MS = 1000
CATEGORIES = {
    "Python": "python",
    "Native": "native",
    "System": "system",
    "Garbage collection": "gc",
    "Unknown CPU time": "unknown",
}


class Session:
    def __init__(self, script, folder):
        self._command = ["node", script]
        self._environment = {**os.environ, "PROFILER_CLI_SESSION_DIR": folder}

    def start(self, *words, **settings):
        command = [*self._command, *words, "--session", "test"]
        return subprocess.Popen(command, env=self._environment, encoding="utf-8", **settings)

    def run(self, *words):
        """The output, or None on failure."""
        process = self.start(*words, stdout=subprocess.PIPE)
        output = process.communicate()[0]
        return output if process.returncode == 0 else None

    def ask(self, *words):
        return json.loads(self.run(*words, "--json"))

    def threads(self):
        return self.ask("thread", "list", "--limit=0")["threads"]

    def ask_each_thread(self, *words):
        """Threads that are selected together lose their weights."""
        handles = [thread["threadHandle"] for thread in self.threads()]
        return [self.ask("thread", *words, f"--thread={handle}") for handle in handles]


@pytest.fixture(scope="module")
def load(node_modules):
    script = node_modules / "@firefox-devtools/profiler-cli/dist/profiler-cli.js"

    @contextlib.contextmanager
    def load(path):
        with tempfile.TemporaryDirectory() as folder:  # It holds a socket, so it must be short.
            session = Session(script, folder)
            # Its `load` command gives up if this daemon needs over half a second to start.
            with session.start("--daemon", path) as daemon:
                try:
                    # A command that comes before the socket has the session cleared away.
                    wait_until(lambda: {"test.json", "test.sock"} <= {*os.listdir(folder)}, "it")
                    wait_until(
                        lambda: daemon.poll() is not None or session.run("status"), "it to load"
                    )
                    yield session
                finally:
                    daemon.terminate()

    return load


@pytest.fixture(scope="module")
def session(job, load):
    with load(job.export(".firefox.json")) as session:
        yield session


@pytest.mark.parametrize("metric", ["cpu", "wall", "peak"])
def test_totals_equal_the_json_reports(job, load, metric):
    with load(job.export(".firefox.json", f"--metric={metric}")) as session:
        answers = session.ask_each_thread("functions", "--limit=0", "--include-idle")
    scale = 1 if metric in MEMORY_METRICS else US_PER_MS
    totals = Totals(Counter(), Counter())
    for answer in answers:
        assert answer["weightType"] == ("bytes" if scale == 1 else "tracing-ms")
        for row in answer["functions"]:
            totals.own[row["name"]] += row["selfSamples"] * scale
            totals.inclusive[row["name"]] += row["totalSamples"] * scale
    job.assert_totals_match(totals, metric)


def test_processes_and_threads_stay_apart(job, session):
    threads = session.threads()
    processes = {row["id"] for row in job.report()["processes"] if row["cpu_s"] > 0}
    assert {process_of(thread["processName"]) for thread in threads} >= processes
    assert len({thread["processIndex"] for thread in threads}) < len(threads)
    assert len({(thread["processIndex"], thread["processName"]) for thread in threads}) == len(
        {thread["processName"] for thread in threads}
    )


def test_categories_split_the_time(job, session):
    found = Counter()
    for answer in session.ask_each_thread("samples", "--include-idle"):
        for row in answer["categoryBreakdown"]["categories"]:
            found[row["name"]] += row["samples"] * US_PER_MS
    for category, part in CATEGORIES.items():
        assert found[category] == exactly(job.total(part))


def test_labels_are_markers(session):
    handles = ",".join(thread["threadHandle"] for thread in session.threads())
    markers = session.ask("thread", "markers", f"--thread={handles}")["byType"]
    assert {row["markerName"] for row in markers} == {"worker", "outer", "outer/inner"}


def test_resident_memory_is_a_counter(job, session):
    expected = {row["id"]: row.get("peak_resident_bytes") for row in job.report()["processes"]}
    counters = session.ask("counter", "list")["counters"]
    peaks = {process_of(row["processName"]): row["stats"][0]["value"] for row in counters}
    assert len(peaks) >= 3
    assert peaks.items() <= expected.items()
