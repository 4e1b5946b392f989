"""The critical path, and the curve of elapsed time against workers."""

import json
import re

import pytest
from drafts import BLOCKED, CORES, FUNCTION, LOCK, PYTHON, USER, Draft
from report_page import LANE_HEIGHT, LANES, is_shown_as, lane_y, write_html

PATH, CURVE = "Critical path", "Elapsed time by workers"
SOURCE = b"def <img src=x>():\n    with lock:\n        solve()\nload()\njoin()\n"


@pytest.fixture(scope="module")
def profile(module_runner):
    """Main loads for 1 s. Then, on two cores, one worker holds a lock for 1 s, the next waits for
    it and works for 2 s, and a third works for 2 s and holds nobody up."""
    draft = Draft()
    app = draft.file(b"/app/app.py", USER, SOURCE)
    task, top = (
        draft.add(FUNCTION, app, 1, b"<img src=x>"),
        draft.add(FUNCTION, app, 1, b"<module>"),
    )
    worker = draft.worker_frames()[:1]
    loading, joining = draft.context([(top, 4)], PYTHON), draft.context([(top, 5)], BLOCKED)
    locking = draft.context([*worker, (task, 2)], BLOCKED)
    solving = draft.context([*worker, (task, 3)], PYTHON)
    main = draft.process(b"python\0app.py\0", 0, [[(loading, 1, True)]])
    draft.add(CORES, main, b"\x03", 0)
    for stretches in (
        [(solving, 1, True)],
        [(locking, 1, False), (solving, 2, True)],
        [(solving, 2, True)],
    ):
        draft.process(b"python\0-c\0pass\0", 1, [stretches], joining)
    draft.wait(3, locking, (1, 2), LOCK, holder=(2, locking))
    return draft.save(module_runner.base / "path.profpy")


def read_json(runner, profile, *options):
    return json.loads(runner.run_reporter(profile, "--format=json", *options).succeeded().stdout)


def lanes_on_path(page, share):
    lanes = range(len(page.lanes()))
    framed = [i for i in lanes if page.has_color(LANES, share, i * LANE_HEIGHT + 1, "path")]
    named = [i for i in lanes if "On the critical path" in page.tooltip_at(LANES, share, lane_y(i))]
    assert framed == named
    return framed


def test_the_path_is_listed_and_framed(visit, module_runner, profile):
    html = write_html(module_runner, profile)
    page = visit(html, "process=2&range=0_1500000")
    rows = [row for row in page.rows(PATH) if row[3] != "lines under 1%"]
    assert [row[3] for row in rows] == ["app.py:4 load()", "app.py:3 solve()"]
    seconds = {
        row["function"]: row["seconds"]
        for row in read_json(module_runner, profile)["critical_path"]
    }
    assert is_shown_as(seconds["<module>"], rows[0][0])
    assert is_shown_as(seconds["<img src=x>"], rows[1][0])
    text = module_runner.run_reporter(profile, "--view=path").succeeded().stdout
    assert all(row[4] in text for row in rows)

    page.button("Show it in the timeline").click()
    assert [lanes_on_path(page, share) for share in (0.1, 0.4, 0.6)] == [[0], [1], [2]]
    page.toggle("Only its lanes")
    assert [name[-2:] for name in page.lanes()] == ["#1", "#2", "#3"]
    page.toggle(PATH)
    assert len(page.lanes()) == 4
    assert lanes_on_path(page, 0.6) == []

    # The times of a part of the run still count from the start of the whole.
    part = write_html(module_runner, profile, "--since=1.5", path=html.with_name("part.html"))
    page = visit(part, "view=timeline&onlyPath=true")
    assert [name[-2:] for name in page.lanes()] == ["#2", "#3"]
    assert [lanes_on_path(page, share) for share in (0.1, 0.3)] == [[0], [1]]

    one = write_html(module_runner, profile, "--process=2", path=html.with_name("one.html"))
    page = visit(one)
    assert page.region(PATH).count() == page.region(CURVE).count() == 0


def test_the_curve_is_what_the_command_predicts(visit, module_runner, profile):
    page = visit(write_html(module_runner, profile))
    shown = {
        (int(workers), cores): text
        for workers, *texts in page.rows(CURVE)
        for cores, text in zip((2, int(workers)), texts, strict=True)
        if text
    }
    assert {(1, 2), (3, 2), (3, 3), (12, 2), (12, 12)} <= shown.keys()
    doubts = set()
    for (workers, cores), text in shown.items():
        changes = (f"--what-if=workers:{workers}", f"--what-if=cores:{cores}")
        prediction = read_json(module_runner, profile, *changes)["prediction"]
        figures = [prediction[key] for key in ("elapsed_s", "low_s", "high_s")]
        times = re.fullmatch(r"(.+) \((.+) to (.+)\)", text).groups()
        assert all(map(is_shown_as, figures, times)), (workers, cores)
        doubts.update(prediction["doubts"])
    listed = page.region(CURVE).get_by_role("listitem").all_inner_texts()
    assert {re.sub(r"^With [^:]*: ", "", doubt) for doubt in listed} == doubts != set()
