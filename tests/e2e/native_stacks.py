"""Reads whole stacks from the collapsed export, as ' > '-joined names without their files."""

import re
from collections import Counter


class Stacks(Counter):
    """Seconds by stack."""

    def having(self, *names):
        """Those in which these frames follow one another."""
        wanted = f" > {' > '.join(names)} > "
        return Stacks({stack: s for stack, s in self.items() if wanted in f" > {stack} > "})

    def matching(self, pattern):
        return Stacks({stack: s for stack, s in self.items() if re.search(pattern, stack)})

    def assert_mostly(self, part, share=0.8):
        assert self.total() > 0, "there is no such stack"
        assert part.total() >= share * self.total(), self.most_common(5)


def read_stacks(runner, metric="cpu"):
    options = ["--format=collapsed", f"--metric={metric}"]
    stacks = Stacks()
    for line in runner.run_reporter(runner.profile, *options).succeeded().stdout.splitlines():
        frames, _, microseconds = line.rpartition(" ")
        _process, _thread, *frames = frames.split(";")
        names = [re.sub(r" \([^()]*\)$", "", frame).split("<locals>.")[-1] for frame in frames]
        stacks[" > ".join(names)] += int(microseconds) / 1e6
    return stacks
