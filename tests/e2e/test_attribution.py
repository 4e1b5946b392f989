"""Whose code a line is, and that its text is the text that ran."""

import re

import pytest
from harness import SCENARIOS, program, wait_until

CASES = program("source_cases")
VARIABLES = {"PYTHONPATH": SCENARIOS, "WORK_PIECE_S": 0.06}
TOOL = "from _truth import spin\ndef main():\n    spin(0.06)  # in the tool\n"


def lines_view(runner, *options, **settings):
    """With _truth as a library, its time goes to the line that calls it."""
    arguments = (runner.profile, "--view=lines", "--library=_truth", *options)
    return runner.run_reporter(*arguments, env={"COLUMNS": 200}, **settings).succeeded().stdout


def texts_of_work(runner):
    """What is shown for the line of each function `work`."""
    return sorted(
        re.findall(r" work  .*\n.*% +3(?:  (burn.*?|.*?)(?:  in .*)?)?\n", lines_view(runner))
    )


@pytest.mark.parametrize(
    ("case", "allowed"),
    [("edited", ["", "burn(0.2)  # ran"]), ("zipped", ["burn(0.2)  # ran"]), ("generated", [""])],
)
def test_line_has_the_text_that_ran_or_none(runner, case, allowed):
    runner.record(CASES, case, env=VARIABLES)
    (text,) = texts_of_work(runner)
    assert text.removeprefix("in _truth.burn") in allowed


def test_each_version_of_a_reloaded_module_has_its_own_text(runner):
    process = runner.start(runner.command(CASES, "reloaded"), env=VARIABLES)
    process.read_line()
    wait_until(lambda: runner.report().seconds("work"), "the first version's samples")
    process.finish().succeeded()
    assert texts_of_work(runner) == ["burn(0.2)  # ran", "burn(abs(0.2))  # ran again"]


def own_functions(runner, *options, **settings):
    outcome = runner.run_reporter(runner.profile, "--format=json", *options, **settings)
    return {row["name"] for row in outcome.json()["functions"] if row["own"]} - {"<module>"}


@pytest.fixture
def site(runner):
    """Holds the package `tool`, and _truth."""
    folder = runner.base / "env/site-packages"
    folder.mkdir(parents=True)
    (folder / "tool.py").write_text(TOOL)
    (folder / "_truth.py").write_text((SCENARIOS / "_truth.py").read_text())
    runner.environment["PYTHONPATH"] = folder
    return folder


def test_package_of_a_console_script_is_own(runner, site):
    script = site.parent / "bin/tool"
    script.parent.mkdir()
    script.with_name("python").touch()
    script.write_text("import sys\nfrom tool import main\n" + "\n" * 9 + "sys.exit(main())\n")
    runner.record(script)
    assert own_functions(runner) == {"main"}


def test_settings_of_the_project_hold_wherever_its_profile_is_read(runner, site):
    (runner.folder / "pyproject.toml").write_text('[tool.profpython]\nown = ["tool"]\n')
    runner.record("-c", "import tool; tool.main()")
    assert own_functions(runner, cwd=site) == {"main"}
    assert own_functions(runner, "--library=tool", "--own", "_truth") == {"spin"}
    assert "# in the tool" in lines_view(runner)
