"""The page of --diff."""

import json

import pytest
from drafts import APP, FUNCTION, HOLDINGS, LIBRARY, PYTHON, USER, Draft, pool_run
from report_page import FLAME_ROW_HEIGHT, write_html

MINUS = "\N{MINUS SIGN}"


def compare(visit, runner, base, current, state=""):
    base_path = base.save(runner.base / "base.profpy")
    return visit(write_html(runner, current.save(runner.profile), f"--diff={base_path}"), state)


def lines_run(source, seconds_by_line, native_frames=()):
    """Each line is in the function whose `def` is the last before it."""
    draft = Draft()
    file = draft.file(b"/app/app.py", USER, source)
    library = draft.file(b"/lib/libz.so", LIBRARY)
    stretches = []
    for line, seconds in seconds_by_line.items():
        first, text = [row for row in enumerate(source.splitlines()[:line], 1) if b"def" in row[1]][
            -1
        ]
        frames = [(draft.add(FUNCTION, file, first, text[4 : text.index(b"(")]), line)]
        frames += [(draft.add(FUNCTION, library, 0, name), 0) for name in native_frames]
        stretches.append((draft.context(frames, PYTHON), seconds, True))
    draft.process(b"python\0app.py\0", 0, [stretches])
    return draft


def test_code_that_has_moved_is_matched(visit, runner):
    base = pool_run(b"/old/place", shift=7, load_s=2, native_s=0.5)
    report = compare(visit, runner, base, pool_run())
    assert report.view == "Flame graph"
    assert report.flame_box(0.1, 6)[2] == "1.00 s → 3.00 s (+2.00 s)"
    assert report.flame_box(0.9, 4)[::2][:2] == ["load", f"2.00 s → 1.00 s ({MINUS}1.00 s)"]
    report.toggle("Widths of the base")
    assert "load" in (report.flame_box(0.4, 4)[0], report.flame_box(0.6, 4)[0])
    assert report.show("Functions").rows()[0][::9] == ["+2.00 s", "task app.py:6"]
    assert report.show("Overview").figure("CPU time") == "5.00 s +1.00 s"


@pytest.mark.parametrize("owner", ["the base", "the new profile"])
def test_only_what_both_recorded_is_compared(visit, runner, owner):
    rich = lines_run(APP, {7: 1}, [b"deflate"])
    rich.add(HOLDINGS, 1, 0, [1, rich.context([(1, 7)]), 0, 375_000_000, 0, 0])
    drafts = [rich, lines_run(APP, {7: 1})][:: 1 if owner == "the base" else -1]
    report = compare(visit, runner, *drafts, "allFrames=true")
    assert f"Only {owner} has allocations" in report.notice
    assert f"Only {owner} has native frames" in report.notice
    metrics = report.root.get_by_role("combobox", name="Metric").locator("option")
    assert metrics.all_inner_texts() == ["CPU time", "Wall time"]
    assert [row[:3] + row[-1:] for row in report.show("Functions").rows()] == [
        ["", "", "1.00 s", "task app.py:6"]
    ]
    outcome = runner.run_reporter(
        runner.profile, f"--diff={runner.base}/base.profpy", "--format=json"
    )
    assert f"only {owner} has native frames" in outcome.stderr
    assert [function["name"] for function in json.loads(outcome.stdout)["functions"]] == ["task"]


def test_one_sample_is_no_change_and_doubling_is_the_strongest(visit, runner):
    base, current = lines_run(APP, {4: 0.1, 11: 0.1}), lines_run(APP, {4: 0.2, 11: 0.13, 7: 0.01})
    report = compare(visit, runner, base, current)
    y = 2 * FLAME_ROW_HEIGHT + 2
    assert report.has_color("Flame graph", 0.5, y, "grew-frame")
    assert report.has_color("Flame graph", 0.99, y, "plumbing-frame")
    doubled, grown, same = (report.color_at("Flame graph", share, y) for share in (0.5, 0.9, 0.99))
    assert doubled[1] < grown[1] < same[1]
    assert [row[0] for row in report.show("Functions").rows()] == ["+100 ms", "+30 ms", ""]


def test_source_shows_changes_and_lines_that_are_gone(visit, runner):
    old = APP.replace(b"    return solver", b"    check(total)\n    return solver")
    base = lines_run(b"\n\n" + old, {6: 1, 9: 1, 10: 2, 11: 1})
    report = compare(visit, runner, base, lines_run(APP, {3: 1, 7: 3, 8: 1}), "view=source")
    assert report.chosen_line == 7
    changes = [(row[2], row[-1]) for row in report.rows("Source") if row[2]]
    assert changes == [
        ("+1.00 s", "def load():"),
        (f"{MINUS}1.00 s", 'return [parse(line) for line in open("data")]'),
        ("+2.00 s", "total = sum(range(item))"),
        (f"{MINUS}2.00 s", "check(total)"),
    ]
    assert report.region("Source").locator("del").inner_text().strip() == "check(total)"
