"""The `work` fixture: checks that the work which a program has logged is in its profile.

Here each piece of work is just long enough to make a sample certain, and the checks are of
structure and of the kernel's totals. tests/accuracy runs every test that takes this fixture once
more, with longer pieces, and then also compares the seconds.
"""

from collections import Counter

from harness import INTERVAL_S, STALL_S, wait_until
from stacks import read_stacks_by_pid

# Reports count in microseconds, and round each sample.
ROUNDING_S = 0.001


class Work:
    # A thread's own CPU timer takes its samples, so five intervals of CPU time hold one however
    # busy the machine is.
    PIECE_S = 5 * INTERVAL_S
    LONG_PIECE_S = PIECE_S + STALL_S
    SCALE = 0.25

    def __init__(self, runner):
        self.runner = runner
        self.is_lengthened = False
        runner.environment.update(WORK_PIECE_S=self.PIECE_S, WORK_SCALE=self.SCALE)

    @property
    def piece_s(self):
        return self.runner.environment["WORK_PIECE_S"]

    def lengthen(self):
        """For samples that are costly and so rarer, or that need the sampler thread to get a core.

        That thread takes the samples of a process without CPU timers, and has yet to send the last
        ones of a process that is killed. Call this before the program starts.
        """
        self.is_lengthened = True
        self.runner.environment["WORK_PIECE_S"] = self.LONG_PIECE_S

    def assert_recorded(self, *profiles, is_running=False):
        """Each process has the functions that it logged, and at least their CPU time."""
        assert self._problems(profiles, is_running) == []

    def wait_until_recorded(self):
        """For a program that is still running."""
        wait_until(lambda: not self._problems((), True), "the program's work to be in its profile")

    def assert_matches(self, measured_s, truth_s, pieces=1, what="the figure"):
        """`truth_s` is the CPU time of that many pieces of work, or 0."""
        assert (measured_s > 0) == (truth_s > 0), f"{what} is {measured_s} s, of {truth_s} s"

    def assert_mostly(self, whole, part, share=0.8):
        """The stacks of `part` should have this share of the time of those of `whole`."""
        self.assert_share(part.total(), whole.total(), share, whole.most_common(5))

    def assert_share(self, part_s, whole_s, share, detail=""):
        """`part_s` should be at least this share of `whole_s`."""
        assert part_s > 0, detail

    def _problems(self, profiles, is_running):
        logged = Counter()
        for name, seconds, pid in self.runner.truth_entries():
            logged[name, pid] += seconds
        by_pid = read_stacks_by_pid(self.runner, *profiles)
        # What a thread has used since its last sample gets its stack from the next one.
        unplaced_s = 2 * INTERVAL_S if is_running else ROUNDING_S
        may_lose_s = STALL_S + 2 * INTERVAL_S if self.is_lengthened else unplaced_s

        problems = [] if logged else ["the program logged no CPU time"]
        for (name, pid), used_s in logged.items():
            stacks = by_pid[pid]
            is_certain = used_s >= self.piece_s
            if not any(each.inside(name) for each in ([stacks] if is_certain else by_pid.values())):
                problems.append(f"{name} used {used_s:.3f} s in pid {pid}, and has no sample")
            total_s = stacks.total() - (stacks.having("[not sampled]").total() if is_certain else 0)
            if total_s < used_s - may_lose_s:
                problems.append(f"{name} used {used_s:.3f} s, and pid {pid} has {total_s:.3f} s")
        return problems
