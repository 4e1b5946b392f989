"""Reads whole stacks from the collapsed export, as ' > '-joined names without their files."""

import re
from collections import Counter, defaultdict


class Stacks(Counter):
    """Seconds by stack."""

    def having(self, *names):
        """Those in which these frames follow one another."""
        wanted = f" > {' > '.join(names)} > "
        return Stacks({stack: s for stack, s in self.items() if wanted in f" > {stack} > "})

    def inside(self, function):
        """Those that hold a function, which is named by the last part of its qualified name."""
        return self.matching(rf"(^| > |\.){re.escape(function)}( > |$)")

    def matching(self, pattern):
        return Stacks({stack: s for stack, s in self.items() if re.search(pattern, stack)})

    def assert_mostly(self, part, share=0.8):
        assert self.total() > 0, "there is no such stack"
        assert part.total() >= share * self.total(), self.most_common(5)


def read_samples(runner, *profiles, metric="cpu"):
    """Yields the pid, thread, stack and seconds of each row."""
    options = ["--format=collapsed", f"--metric={metric}"]
    outcome = runner.run_reporter(*(profiles or [runner.profile]), *options)
    for line in outcome.succeeded().stdout.splitlines():
        frames, _, microseconds = line.rpartition(" ")
        process, thread, *frames = frames.split(";")
        pid = re.search(r"\bpid (\d+)", process)
        names = [re.sub(r" \([^()]*\)$", "", frame).split("<locals>.")[-1] for frame in frames]
        yield int(pid[1]) if pid else 0, thread, " > ".join(names), int(microseconds) / 1e6


def read_stacks(runner, *profiles, metric="cpu"):
    stacks = Stacks()
    for _pid, _thread, stack, seconds in read_samples(runner, *profiles, metric=metric):
        stacks[stack] += seconds
    return stacks


def read_stacks_by_pid(runner, *profiles):
    by_pid = defaultdict(Stacks)
    for pid, _thread, stack, seconds in read_samples(runner, *profiles):
        by_pid[pid][stack] += seconds
    return by_pid
