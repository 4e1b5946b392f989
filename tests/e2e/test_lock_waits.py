"""What a wait for a lock, or for a thing made of locks, is recorded as, and who is named for it."""

import json
import sysconfig

import pytest
from harness import program, wait_until
from raw_profile import RawProfile

pytestmark = pytest.mark.short

HAS_TIMEOUT, WANTS_ROOM, HELD_ACROSS_FORK = 1, 2, 16
ANY_THREAD, NOBODY = "any thread", None

# The function that waits, the kind, the flags, and who alone can end it.
OPEN_WAITS = [
    ("for_lock", "lock", 0, "holder"),
    ("for_recursive_lock", "lock", 0, "holder"),
    ("for_shared_lock", "lock", 0, "holder"),
    ("for_shared_recursive_lock", "lock", 0, "holder"),
    ("for_orphaned_lock", "lock", 0, "killed_holder"),
    ("for_lock_across_fork", "lock", HELD_ACROSS_FORK, "holder"),
    ("for_lock_of_forker", "lock", 0, "forker"),
    ("for_timeout", "lock", HAS_TIMEOUT, "holder"),
    ("for_own_lock", "lock", 0, ANY_THREAD),
    ("for_event", "event", 0, ANY_THREAD),
    ("for_semaphore", "semaphore", 0, ANY_THREAD),
    ("for_barrier", "barrier", 0, ANY_THREAD),
    ("for_item", "queue", 0, ANY_THREAD),
    ("for_simple_item", "queue", 0, ANY_THREAD),
    ("for_simple_item_too", "queue", 0, ANY_THREAD),
    ("for_simple_item_after_a_try", "queue", 0, ANY_THREAD),
    ("for_room", "queue", WANTS_ROOM, ANY_THREAD),
    ("for_future", "future", 0, ANY_THREAD),
    ("for_any_future", "future", 0, ANY_THREAD),
    ("for_pool_result", "future", 0, ANY_THREAD),
    ("for_thread", "thread", 0, "holder"),
    ("for_condition", "condition", 0, ANY_THREAD),
    ("for_shared_condition", "condition", 0, NOBODY),
    ("for_shared_event", "event", 0, NOBODY),
    ("for_shared_semaphore", "semaphore", 0, NOBODY),
    ("for_shared_room", "queue", WANTS_ROOM, NOBODY),
]


def waits_by_case(profile, outcome):
    """The waits with that outcome of each function whose name starts with "for_"."""
    found = {}
    for wait in RawProfile(profile).waits():
        cases = [name for name in wait.stack if name.startswith("for_")]
        if cases and wait.outcome == outcome:
            found.setdefault(cases[0], []).append(wait)
    return found


def test_waits_name_their_kind_their_holder_and_then_their_waker(runner):
    process = runner.start(runner.command(program("lock_waits")))
    ids = {name: tuple(pair) for name, pair in json.loads(process.read_line()).items()}
    runner.wait_for_root()
    ids[ANY_THREAD] = (ids["main"][0], 0)
    expected = {
        case: [(kind, flags, who and [ids[who]], who is not NOBODY)]
        for case, kind, flags, who in OPEN_WAITS
    }

    def open_waits():
        return {
            case: [(wait.kind, wait.flags, wait.blockers, wait.is_complete) for wait in waits]
            for case, waits in waits_by_case(runner.profile, "open").items()
        }

    try:
        wait_until(lambda: open_waits() == expected, "the open waits")
    finally:
        assert open_waits() == expected

    def released_wait(case, releaser):
        for wait in waits_by_case(runner.profile, "satisfied").get(case, []):
            if any(release.thread == ids[releaser] for release in wait.releases):
                return wait
        return None

    process.write_line()
    wakers = {
        "for_lock": "holder",
        "for_recursive_lock": "holder",
        "for_shared_lock": "holder",
        "for_shared_recursive_lock": "holder",
        "for_event": "main",
    }
    wait_until(lambda: all(released_wait(*pair) for pair in wakers.items()), "the releases")
    for case, waker in wakers.items():
        wait = released_wait(case, waker)
        assert wait.other == ids[waker]
        assert ("holder" if waker == "holder" else "<module>") in wait.releases[0].stack
    process.finish().succeeded()


@pytest.mark.skipif(bool(sysconfig.get_config_var("Py_GIL_DISABLED")), reason="it needs a GIL")
def test_a_thread_that_keeps_the_gil_is_named(runner):
    process = runner.start(runner.command(program("gil_hog")))
    process.read_line()
    runner.wait_for_root()

    def is_named():
        return any(
            (wait.kind, wait.outcome, wait.blockers) == ("gil", "open", [(process.pid,) * 2])
            and "starved" in wait.stack
            for wait in RawProfile(runner.profile).waits()
        )

    wait_until(is_named, "the holder of the GIL")
    process.finish().succeeded()


def test_locks_behave_as_under_python(runner):
    runner.same_as_stock(program("lock_behaviour"))
