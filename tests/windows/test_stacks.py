"""The stacks view of a running job, with the targets of waits that Windows gives."""

from pathlib import Path

from harness import wait_until

MANY_WAITS = Path(__file__).parent / "programs" / "many_waits.py"
KINDS = ["child", "event", "lock", "lock", "pipe", "queue", "semaphore", "sleep", "thread"]


def test_each_thread_has_its_stack_and_the_kind_of_its_wait(runner):
    def has_every_wait():
        """Each thread is named after the kind of its wait."""
        threads = runner.report()["threads"]
        waits = [(each["name"], each["waiting"]) for each in threads if each["waiting"]]
        found = [name for name, wait in waits if wait["kind"] == name and wait["for_s"] > 0]
        return sorted(found) == KINDS

    def shows_lock_and_child():
        text = runner.run_reporter(runner.profile, "--view=stacks").succeeded().stdout
        return "take_twice: lock.acquire()" in text and "for child " in text

    job = runner.start(runner.command(MANY_WAITS))
    assert job.read_line().strip() == "waiting"
    wait_until(has_every_wait, "every wait")
    wait_until(shows_lock_and_child, "the lock's line and the child")
    job.finish().succeeded()
