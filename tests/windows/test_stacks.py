"""The stacks view of a running job, with the targets of waits that Windows gives."""

from pathlib import Path

from harness import wait_until

MANY_WAITS = Path(__file__).parent / "programs" / "many_waits.py"
KINDS = ["child", "event", "lock", "lock", "pipe", "queue", "semaphore", "sleep", "thread"]


def test_each_thread_has_its_stack_and_the_kind_of_its_wait(runner):
    def find_waits():
        """Each thread is named after the kind of its wait."""
        threads = runner.report()["threads"]
        found = [
            each for each in threads if (each["waiting"] or {}).get("kind", "") == each["name"]
        ]
        return sorted(each["name"] for each in found) == KINDS and found

    job = runner.start(runner.command(MANY_WAITS))
    assert job.read_line().strip() == "waiting"
    assert all(each["waiting"]["for_s"] > 0 for each in wait_until(find_waits, "every wait"))
    text = runner.run_reporter(runner.profile, "--view=stacks").succeeded().stdout
    assert "take_twice: lock.acquire()" in text
    assert "for child " in text
    job.finish().succeeded()
