"""The `work` fixture of the end-to-end tests, with longer pieces and a comparison of seconds."""

from collections import defaultdict

from harness import INTERVAL_S
from stacks import read_stacks_by_pid
from tolerance import SAMPLE_GAP_S, assert_within, stretch_tolerance_s, tolerance_s
from work import Work

# The longest that a sample stands for where the sampler thread takes it, or where it is costly.
LONG_SAMPLE_GAP_S = 0.035
BRIEF_S = 0.05


class MeasuredWork(Work):
    PIECE_S = 0.2
    LONG_PIECE_S = 0.4
    SCALE = 3

    def assert_recorded(self, *profiles, is_running=False):
        super().assert_recorded(*profiles, is_running=is_running)
        by_pid = read_stacks_by_pid(self.runner, *profiles)
        pieces, pids = defaultdict(list), defaultdict(set)
        for name, seconds, pid in self.runner.truth_entries():
            pieces[name].append(seconds)
            pids[name].add(pid)
        for name, lengths in pieces.items():
            measured_s = sum(stacks.inside(name).total() for stacks in by_pid.values())
            if sum(lengths) / len(lengths) >= BRIEF_S:
                self.assert_matches(measured_s, sum(lengths), len(lengths), name)
            else:
                whole_s = sum(by_pid[pid].total() for pid in pids[name])
                share = min(sum(lengths) / whole_s, 1)
                allowed_s = tolerance_s(whole_s / INTERVAL_S, INTERVAL_S, share)
                assert_within(measured_s, sum(lengths), allowed_s, name)

    def wait_until_recorded(self):
        """On a quiet machine the first report has all that was done."""
        self.assert_recorded(is_running=True)

    def assert_matches(self, measured_s, truth_s, pieces=1, what="the figure"):
        super().assert_matches(measured_s, truth_s, pieces, what)
        gap_s = LONG_SAMPLE_GAP_S if self.is_lengthened else SAMPLE_GAP_S
        assert_within(measured_s, truth_s, stretch_tolerance_s(pieces, gap_s), what)

    def assert_share(self, part_s, whole_s, share, detail=""):
        super().assert_share(part_s, whole_s, share, detail)
        assert part_s >= share * whole_s, detail
