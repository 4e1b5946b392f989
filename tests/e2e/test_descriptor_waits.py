"""What a wait for a pipe, a socket, a file lock or a child is recorded as, and who is named."""

import fcntl
import json
import os

import pytest
from harness import program, wait_until
from raw_profile import RawProfile

pytestmark = pytest.mark.short

HAS_TIMEOUT, WANTS_ROOM, ONE_OF_MANY, POLLED = 1, 2, 4, 8
RETRIES = HAS_TIMEOUT | POLLED

# The function that waits: its kind, name and flags, who can end it, and whether nobody else can.
OPEN_WAITS = {
    "for_pipe": ("pipe", "", 0, "peer", True),
    "for_any_pipe": ("pipe", "", ONE_OF_MANY, "peer", True),
    "for_epoll": ("pipe", "", ONE_OF_MANY, "peer", False),
    "for_room": ("pipe", "", WANTS_ROOM, "peer", True),
    "for_fifo": ("pipe", "{folder}/fifo", 0, "main", False),
    "for_stdin": ("pipe", "", 0, None, False),
    "for_terminal": ("terminal", "{tty}", 0, None, False),
    "for_pair": ("local_socket", "", 0, "peer", True),
    "for_unix": ("local_socket", "unix", 0, "peer", True),
    "for_server": ("remote", "{tcp}", HAS_TIMEOUT, "peer", True),
    "for_request": ("clients", "{clients}", 0, "peer", True),
    "for_clients": ("clients", "{clients}", 0, None, False),
    "for_flock": ("file_lock", "{folder}/flock", 0, "peer", True),
    "for_lockf": ("file_lock", "{folder}/lockf", 0, "peer", True),
    "for_lock_outside": ("file_lock", "{folder}/outside", 0, "test", False),
    "for_journal": ("file_lock", "{folder}/journal.db", RETRIES, "peer", True),
    "for_wal": ("file_lock", "{folder}/wal.db", RETRIES, "peer", True),
    "for_database_of_thread": ("file_lock", "{folder}/threads.db", RETRIES, "main thread", True),
    "for_child": ("child", "", 0, "talker", True),
    "for_child_with_timeout": ("child", "", RETRIES, "listener", True),
    "for_shell": ("child", "", 0, "shell", True),
    "for_served_child": ("child", "", 0, "served", True),
    "talker": ("pipe", "", WANTS_ROOM, "main", True),
    "listener": ("pipe", "", 0, "main", True),
}
WOKEN_BY_PEER = [
    *("for_pipe", "for_any_pipe", "for_epoll", "for_room"),
    *("for_pair", "for_unix", "for_server", "for_request", "for_flock", "for_lockf"),
]


def case_of(wait, pids):
    """A program that is not profiled has no stack."""
    cases = [name for name in wait.stack if name.startswith("for_")]
    cases += [name for name in ("talker", "listener") if pids[name] == wait.thread[0]]
    return cases[0] if cases else None


def test_waits_name_their_target_their_other_side_and_then_their_waker(runner):
    with open(runner.folder / "outside", "w") as outside:
        fcntl.flock(outside, fcntl.LOCK_EX)
        process = runner.start(runner.command(program("descriptor_waits")))
        pids, names = json.loads(process.read_line())
        runner.wait_for_root()
        parties = {name: [(pid, 0)] for name, pid in {**pids, "test": os.getpid()}.items()}
        parties.update({"main thread": [(pids["main"], pids["main"])], None: []})
        expected = {
            case: (kind, name.format(folder=runner.folder, **names), flags, parties[who], is_all)
            for case, (kind, name, flags, who, is_all) in OPEN_WAITS.items()
        }
        # A stall ends a loop of retries and begins another, so not all need be open at once.
        seen = {}

        def has_seen_all():
            for wait in RawProfile(runner.profile).waits():
                case = case_of(wait, pids)
                is_wanted = wait.outcome == "open" or wait.flags & POLLED
                if case and is_wanted and seen.get(case) != expected[case]:
                    blockers = wait.blockers or []
                    seen[case] = (wait.kind, wait.name, wait.flags, blockers, wait.is_complete)
            return seen == expected

        try:
            wait_until(has_seen_all, "the open waits")
        finally:
            assert seen == expected

    process.finish("\n").succeeded()
    runner.final_report()
    waits = {}
    for wait in RawProfile(runner.profile).waits():
        if wait.outcome == "satisfied" and wait.blockers:
            waits.setdefault(case_of(wait, pids), wait)
    for case in WOKEN_BY_PEER:
        wait = waits[case]
        assert (wait.kind, wait.name) == expected[case][:2], case
        assert wait.releases, case
        assert wait.releases[0].thread[0] == pids["peer"], case
        assert "peer" in wait.releases[0].stack, case
    assert waits["for_child"].other == (pids["talker"], 0)
    assert waits["for_served_child"].other == (pids["served"], 0)
