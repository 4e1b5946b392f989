"""Writes profiles whose every figure is known, as docs/profile-format.md describes them."""

import msgpack

HEADER, FILE, SOURCE, FUNCTION, STACK, PROCESS, THREAD, SAMPLES, THREAD_END = range(9)
USAGE, PROCESS_END, CHECKPOINT, RUN_END, AWAITS, CONTEXT, EVENT = 9, 10, 11, 12, 16, 17, 18
RESIDENT, HOLDINGS, HELD_PEAK, OWN_PEAK, THREAD_NAME, CORES = 30, 31, 32, 35, 41, 50
WAIT_TARGET, WAIT, RELEASE = 42, 43, 44
LOCK, REMOTE, SATISFIED = 1, 11, 1
STARTED, KILLED, PAUSED, RESUMED = 1, 4, 6, 7
USER, PACKAGE, STDLIB, LIBRARY = range(4)
PYTHON, NATIVE, SYSTEM, GC, BLOCKED, GIL, STOPPED, BUILTIN = range(1, 9)
US_PER_S = 1_000_000
INTERVAL_US = 10_000
VALUES_PER_RECORD = 3 * 100

APP = b"""\
import solver

def load():
    return [parse(line) for line in open("data")]

def task(item):
    total = sum(range(item))
    return solver.solve(total)

def main():
    items = load()
    return Pool().map(task, items)

main()
"""


def fnv1a(data):
    checksum = 2166136261
    for byte in data:
        checksum = (checksum ^ byte) * 16777619 & 0xFFFFFFFF
    return checksum


class Draft:
    def __init__(self):
        self.records = [[HEADER, b"profpy", 2, 10**15, 100, b"host", b"3.14.0", b"/app", b""]]
        self.counts = {}
        self.end_us = 0

    def add(self, kind, *fields):
        """Returns the record's number among those of its kind."""
        self.records.append([kind, *fields])
        self.counts[kind] = self.counts.get(kind, 0) + 1
        return self.counts[kind]

    def file(self, path, origin=USER, source=b""):
        file = self.add(FILE, path, origin)
        if source:
            self.add(SOURCE, file, 1, source)
        return file

    def stack(self, frames):
        """Frames are pairs of a function and a line, the outermost first."""
        stack = 0
        for function, line in frames:
            stack = self.add(STACK, stack, function, line)
        return stack

    def context(self, frames, activity=0, label=0, is_estimate=False):
        return self.add(CONTEXT, self.stack(frames), label, activity, int(is_estimate))

    def label(self, *names):
        return self.stack([(self.add(FUNCTION, 0, 0, name), 0) for name in names])

    def worker_frames(self):
        """Those of a pool's worker that has no task."""
        pool = self.file(b"/usr/lib/python3.14/multiprocessing/pool.py", STDLIB)
        process = self.file(b"/usr/lib/python3.14/multiprocessing/process.py", STDLIB)
        return [
            (self.add(FUNCTION, process, 290, b"BaseProcess._bootstrap"), 313),
            (self.add(FUNCTION, pool, 97, b"worker"), 125),
        ]

    def process(self, argv, start_s, threads, start_site=0):
        """Each thread is a list of a context, its seconds, and whether they were on the CPU."""
        parent = 1 if PROCESS in self.counts else 0
        pid = 1000 + len(self.records)
        start_us = end_us = round(start_s * US_PER_S)
        process = self.add(PROCESS, parent, pid, start_us, parent, argv, 0)
        if start_site:
            self.add(EVENT, STARTED, start_us, process, 0, start_site)
        cpu_us = 0
        for number, stretches in enumerate(threads):
            values = []
            for context, seconds, is_running in stretches:
                sample = [context, INTERVAL_US if is_running else 0, INTERVAL_US]
                values += sample * round(seconds * US_PER_S / INTERVAL_US)
            thread = self.add(THREAD, process, pid + number, start_us)
            for first in range(0, len(values), VALUES_PER_RECORD):
                self.add(SAMPLES, thread, values[first : first + VALUES_PER_RECORD])
            self.add(THREAD_END, thread)
            cpu_us += sum(values[1::3])
            end_us = max(end_us, start_us + sum(values[2::3]))
        self.add(USAGE, process, end_us, cpu_us, 0, 0, cpu_us // INTERVAL_US, 0)
        self.add(PROCESS_END, process, end_us, 1)
        self.end_us = max(self.end_us, end_us)
        return process

    def command(self, argv, start_s, seconds, start_site):
        """A child that is not profiled, and keeps one core busy."""
        start_us, cpu_us = round(start_s * US_PER_S), round(seconds * US_PER_S)
        process = self.add(PROCESS, 1, 1000 + len(self.records), start_us, 1, argv, 1)
        self.add(EVENT, STARTED, start_us, process, 0, start_site)
        self.add(USAGE, process, start_us + cpu_us, cpu_us)
        self.add(PROCESS_END, process, start_us + cpu_us)

    def wait(self, thread, context, seconds, kind, name=b"", holder=None):
        """`seconds` are its start and end. `holder` is a thread and its context."""
        began_us, ended_us = (round(each * US_PER_S) for each in seconds)
        target = key = self.add(WAIT_TARGET, kind, name)
        self.add(WAIT, thread, context, target, key, began_us, ended_us, 0, 0, SATISFIED, 0, 0)
        if holder:
            self.add(RELEASE, *holder, key, ended_us - 50, began_us + 1)

    def save(self, path):
        data = b"".join(map(msgpack.packb, [*self.records, [RUN_END, self.end_us]]))
        path.write_bytes(data + msgpack.packb([CHECKPOINT, self.end_us, 0, fnv1a(data)]))
        return path


def pool_run(folder=b"/app", shift=0, load_s=1.0, python_s=0.5, native_s=1.5):
    """The main process loads, and then waits for two workers. Each runs Python, then a library.

    With the defaults the run takes 3 s, and 5 s of CPU time. `shift` moves every line down.
    """
    draft = Draft()
    app = draft.file(folder + b"/app.py", USER, b"\n" * shift + APP)
    solver = draft.file(b"/venv/site-packages/solver/core.py", PACKAGE)

    def frame(name, first_line, line):
        return draft.add(FUNCTION, app, first_line + shift, name), line + shift

    top = frame(b"<module>", 1, 14)
    loading = [top, frame(b"main", 10, 11), frame(b"load", 3, 4)]
    mapping = [top, frame(b"main", 10, 12)]
    worker = draft.worker_frames()
    library = [(draft.add(FUNCTION, solver, 1, name), 2) for name in (b"solve", b"factor")]
    summing = draft.context([*worker, frame(b"task", 6, 7)], PYTHON, draft.label(b"work"))
    solving = draft.context(
        [*worker, frame(b"task", 6, 8), *library], NATIVE, draft.label(b"work", b"solving")
    )
    main_thread = [
        (draft.context(loading, PYTHON, draft.label(b"loading")), load_s, True),
        (draft.context(mapping, BLOCKED), python_s + native_s, False),
    ]
    draft.process(b"python\0app.py\0", 0, [main_thread])
    for _ in range(2):
        stretches = [(summing, python_s, True), (solving, native_s, True)]
        draft.process(b"python\0-c\0pass\0", load_s, [stretches], draft.context(mapping))
    return draft


def contended_run(address=b"127.0.0.1:5432"):
    """For 2 s the main process waits for an address. Two workers each hold a lock for one second,
    and the second waits for the first. Threads have the numbers of their processes."""
    draft = Draft()
    app = draft.file(b"/app/app.py", USER, APP)
    task, main = draft.add(FUNCTION, app, 6, b"task"), draft.add(FUNCTION, app, 10, b"main")
    worker = draft.worker_frames()
    loading = draft.context([(main, 11)], BLOCKED)
    locking = draft.context([*worker, (task, 7)], BLOCKED)
    working = (draft.context([*worker, (task, 8)], PYTHON), 1, True)
    draft.process(b"python\0app.py\0", 0, [[(loading, 2, False)]])
    for stretches in ([working], [(locking, 1, False), working]):
        draft.process(b"python\0-c\0pass\0", 0, [stretches], loading)
    draft.wait(1, loading, (0, 2), REMOTE, address)
    draft.wait(3, locking, (0, 1), LOCK, holder=(2, locking))
    return draft
