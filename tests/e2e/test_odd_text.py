"""Wide and unprintable characters, from a program's source to the text views."""

import unicodedata


def test_odd_names_fit_the_width_and_stay_text(runner):
    script = runner.folder / "計算計算計算計算計算計算\x1b[2J.py"
    script.write_text(
        "import time\n"
        "while time.thread_time() < 0.15: '計算計算計算計算計算計算計算計算\x1b[2J\u202e' * 99\n"
    )
    assert any(row["file"] == str(script) for row in runner.record(script.name)["lines"])
    for view in ("summary", "tree", "lines", "processes"):
        outcome = runner.run_reporter(runner.profile, f"--view={view}", env={"COLUMNS": 71})
        assert "計算" in outcome.succeeded().stdout
        for line in outcome.stdout.split("\n"):
            assert line.isprintable()
            assert sum(2 if unicodedata.east_asian_width(c) == "W" else 1 for c in line) <= 71
