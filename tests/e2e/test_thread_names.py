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
    def has_name(report):
        return [thread["name"] for thread in report["threads"]] == ["MainThread"]

    source = "import select\nprint(flush=True)\nwhile not select.select([0], [], [], 0)[0]: pass"
    runner.record_until(has_name, "the name", "-S", "-c", source)


def test_a_forks_main_thread_is_not_named_after_the_thread_that_forked_it(runner):
    def has_names(report):
        names = sorted(str(thread["name"]) for thread in report["threads"])
        return names == ["MainThread", "MainThread", "Thread-1 (fork)"]

    source = """if True:
        import os, select, threading, warnings
        warnings.simplefilter("ignore")
        def fork():
            if os.fork():
                return os.wait()
            print(flush=True)
            while not select.select([0], [], [], 0.01)[0]: pass
            os._exit(0)
        (thread := threading.Thread(target=fork)).start()
        thread.join()
    """
    runner.record_until(has_names, "the names", "-c", source)


def test_a_secret_in_a_threads_name_is_masked(runner):
    source = (
        "import select, sys, threading\n"
        "threading.current_thread().name = 'postgres://app:' + 'hunter' * 2 + '@db/shop'\n"
        "print('started', flush=True)\n"
        "while not select.select([sys.stdin], [], [], 0.01)[0]: pass"
    )

    def has_name(report):
        return [thread["name"] for thread in report["threads"]] == ["postgres://app:***@db/shop"]

    runner.record_until(has_name, "the masked name", "-c", source)
    assert b"hunterhunter" not in runner.profile.read_bytes()
