"""The tasks of pools in the timeline."""

from drafts import FUNCTION, contended_run
from report_page import LANES, lane_y, write_html

TASK, SUBMISSION, WORKER = 46, 47, 48
POOL, HAS_ENDED = 7, 1


def test_timeline_tells_of_the_task_under_the_pointer(visit, runner):
    draft = contended_run()
    function = draft.add(FUNCTION, 0, 0, b"<b>resize")
    main = draft.context([(draft.add(FUNCTION, 1, 10, b"main"), 11)])
    draft.add(SUBMISSION, 1, main, POOL, 1, 1, 100_000, 0, 0)
    draft.add(WORKER, 3, POOL)
    draft.add(TASK, 3, function, 1, 400_000, 400_000, 0, 4, HAS_ENDED)
    draft.add(TASK, 3, function, 2, 1_200_000, 0, 0, 1, 0)
    page = visit(write_html(runner, draft.save(runner.base / "tasks.profpy")), "view=timeline")

    chunk = "4 tasks <b>resize, 400 ms, submitted 300 ms earlier at app.py:11"
    assert chunk in page.tooltip_at(LANES, 0.3, lane_y(2))
    assert not any("resize" in line for line in page.tooltip_at(LANES, 0.5, lane_y(2)))
    assert "Task <b>resize, unfinished after 800 ms" in page.tooltip_at(LANES, 0.8, lane_y(2))
