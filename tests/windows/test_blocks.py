"""profpython.record and --prof-duration."""

import pytest
from harness import program
from wine import windows_path

CASES = program("record_cases")


@pytest.mark.parametrize("is_stock", [True, False], ids=["stock", "profpython"])
def test_the_file_holds_the_block_with_its_labels(runner, is_stock):
    package = {
        "PYTHONPATH": windows_path(runner.build.folder.parent / "lib/profpython/site-packages")
    }
    (runner.stock if is_stock else runner.profiled)(CASES, "plain", env=package).succeeded()
    report = runner.report(runner.folder / "block.profpy")
    assert report["complete"]
    assert report.seconds("inside") > 0
    assert {row["name"] for row in report["labels"]} == {"outer", "é"}
    assert len(report["processes"]) == 1


def test_a_program_runs_on_after_its_duration(runner):
    command = runner.command("--prof-duration=1", program("outlasts_duration"), quiet=False)
    process = runner.start(command)
    assert process.read_line().strip() == "over"
    runner.final_report()
    outcome = process.finish("\n")
    assert (outcome.status, outcome.stdout.split()) == (3, ["False"] * 3)
    assert outcome.stderr.count("Recording stopped") == 1
