"""Reads a profile as docs/profile-format.md describes it, for what the JSON report leaves out."""

import io
import zlib
from collections import Counter, defaultdict
from typing import NamedTuple

import msgpack

HEADER, FUNCTION, STACK, PROCESS, THREAD, SAMPLES, USAGE, CONTEXT = 0, 3, 4, 5, 6, 7, 9, 17
WAIT_TARGET, WAIT, RELEASE, BLOCKERS, KEY_ALIASES = 42, 43, 44, 45, 53
COMPRESSED, TASK = 27, 46
TASK_HAS_ENDED = 1
US_PER_S = 1e6
TARGET_KINDS = [
    "unknown",
    "lock",
    "semaphore",
    "condition",
    "event",
    "queue",
    "future",
    "thread",
    "child",
    "pipe",
    "local_socket",
    "remote",
    "clients",
    "file_lock",
    "gil",
    "sleep",
    "file",
    "terminal",
    "barrier",
]
OUTCOMES = ("open", "satisfied", "timed_out", "interrupted", "unknown")


def read_records(path):
    """With those that a `compressed` record holds in its place."""
    inflater = zlib.decompressobj(-zlib.MAX_WBITS)
    with open(path, "rb") as file:
        for record in msgpack.Unpacker(file, raw=True):
            if record[0] == COMPRESSED:
                yield from msgpack.Unpacker(io.BytesIO(inflater.decompress(record[1])), raw=True)
            else:
                yield record


class Release(NamedTuple):
    thread: tuple  # Its pid and native id.
    stack: tuple
    time_us: int
    held_since_us: int


class Wait(NamedTuple):
    thread: tuple
    stack: tuple
    kind: str
    name: str
    flags: int
    outcome: str
    other: tuple
    releases: list  # Of its key, since it began, the earliest first.
    blockers: list | None
    is_complete: bool


class RawProfile:
    """Samples by stack. A stack is a tuple of qualified names, the outermost first."""

    def __init__(self, path):
        self._records = list(read_records(path))
        _magic, version, _started, self.rate_hz, _host, _python, _folder, address, *_ = (
            self._fields(HEADER)[0]
        )
        self.pipe_address = address.decode()

        self._pids = [None, *(pid for _parent, pid, *_ in self._fields(PROCESS))]
        self._thread_pids = [None, *(self._pids[process] for process, *_ in self._fields(THREAD))]
        names = [None, *(fields[2].decode(errors="replace") for fields in self._fields(FUNCTION))]
        stacks = [()]
        for parent, function, *_ in self._fields(STACK):
            stacks.append((*stacks[parent], names[function]))
        contexts = [(), *(stacks[stack] for stack, *_ in self._fields(CONTEXT))]
        self._context_stacks = stacks if version == 1 else contexts

    def _fields(self, wanted_type):
        return [fields for record_type, *fields in self._records if record_type == wanted_type]

    def ended_task_count(self):
        rows = (fields[6:8] for fields in self._fields(TASK))
        return sum(count for count, flags in rows if flags & TASK_HAS_ENDED)

    def cpu_by_stack(self, pid=None):
        """Seconds of CPU time. Stacks that were seen with wall time alone are there with zero."""
        seconds = Counter()
        for thread, values, *_ in self._fields(SAMPLES):
            if pid in (None, self._thread_pids[thread]):
                for context, cpu_us in zip(values[0::3], values[1::3], strict=True):
                    seconds[self._context_stacks[context]] += cpu_us / US_PER_S
        return seconds

    def sampled_cpu_s(self, pid=None):
        """The CPU time whose stack is known."""
        stacks = self.cpu_by_stack(pid)
        return sum(seconds for stack, seconds in stacks.items() if "[not sampled]" not in stack)

    def waits(self):
        """The last record of each wait, with what the profile says of its other side."""
        threads = [None, *((self._pids[owner], tid) for owner, tid, *_ in self._fields(THREAD))]
        targets = [None, *self._fields(WAIT_TARGET)]
        aliases = {}
        for (keys,) in self._fields(KEY_ALIASES):
            aliases.update(zip(keys[0::2], keys[1::2], strict=True))
        releases = defaultdict(list)
        for thread, context, key, *times in self._fields(RELEASE):
            release = Release(threads[thread], self._context_stacks[context], *times)
            releases[aliases.get(key, key)].append(release)
        for of_key in releases.values():
            of_key.sort(key=lambda release: release.time_us)
        blockers = {
            (thread, began): (list(zip(values[0::3], values[1::3], strict=True)), bool(is_complete))
            for thread, began, _time, is_complete, values in self._fields(BLOCKERS)
        }
        waits = {}
        for thread, context, target, key, began, *rest in self._fields(WAIT):
            _ended, _weight, flags, outcome, *other = rest
            kind, name = targets[target]
            waits[thread, began] = Wait(
                threads[thread],
                self._context_stacks[context],
                TARGET_KINDS[kind],
                name.decode(errors="replace"),
                flags,
                OUTCOMES[outcome],
                tuple(other),
                [release for release in releases[key] if release.time_us >= began],
                *blockers.get((thread, began), (None, False)),
            )
        return list(waits.values())

    def cpu_sample_count(self, pid):
        return max(fields[5] for fields in self._fields(USAGE) if self._pids[fields[0]] == pid)
