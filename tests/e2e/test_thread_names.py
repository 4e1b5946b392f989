"""The names of threads."""

import pytest
from harness import program


@pytest.mark.short
def test_a_thread_has_its_latest_name(runner):
    def has_names(report):
        names = {thread["name"] for thread in report["threads"]}
        return names == {"conductor", "lécteur of a long name", "after", "native (1)"}

    runner.record_until(has_names, "the threads' names", program("named_threads"))


def test_the_main_thread_has_its_name_without_threading(runner):
    source = "import time\nwhile time.thread_time() < 0.2: pass"
    report = runner.record("-S", "-c", source)
    assert [thread["name"] for thread in report["threads"]] == ["MainThread"]
