"""Interpreters that a run starts past sys.executable join it, and notice nothing."""

import shutil
import subprocess

import pytest
from harness import STOCK, program

STARTER = program("bypassing_children")
CHILD = program("tells_its_world")
WAYS = ["direct", "shell", "bash", "emptied", "system", "popen", "spawnp", "execlp", "become"]

pytestmark = pytest.mark.usefixtures("stock_python_on_path")


def assert_only_the_starter_is_profiled(runner):
    report = runner.report()
    assert runner.truth()["hot_spot"] > 0
    assert report.seconds("hot_spot") == 0
    assert [row["role"] for row in report["processes"] if row["profiled"]] == ["main"]


@pytest.mark.parametrize("way", WAYS)
def test_python_by_name_joins_and_keeps_its_own_world(runner, work, way):
    runner.same_as_stock(STARTER, way, "python3", CHILD)
    work.assert_recorded()


@pytest.mark.parametrize("flags", [["-I", "-S"], ["-X", "dev"]], ids=" ".join)
@pytest.mark.short
def test_python_joins_whatever_its_flags(runner, work, flags):
    code = f"import sys; sys.path.append({str(CHILD.parent)!r}); import tells_its_world"
    runner.same_as_stock(STARTER, "direct", "python3", *flags, "-c", code)
    work.assert_recorded()


@pytest.mark.parametrize("interpreter", [STOCK, "/usr/bin/env python3"], ids=["absolute", "env"])
def test_script_joins_by_its_first_line(runner, work, interpreter):
    script = runner.folder / "tool"
    script.write_text(f"#!{interpreter}\nimport tells_its_world\n")
    script.chmod(0o755)
    runner.same_as_stock(STARTER, "direct", script, env={"PYTHONPATH": CHILD.parent})
    work.assert_recorded()


@pytest.mark.parametrize("kind", ["--symlinks", "--copies"])
def test_python_of_another_venv_joins_and_keeps_its_prefix(runner, work, kind):
    venv = runner.folder / "an env"
    runner.profiled("-m", "venv", "--without-pip", kind, venv).succeeded()
    outcome = runner.same_as_stock(STARTER, "shell", venv / "bin" / "python", CHILD)
    assert f" {venv} " in outcome.stdout
    work.assert_recorded()


@pytest.mark.parametrize("preload", ["libm.so.6", ""])
@pytest.mark.parametrize("way", ["shell", "system"])
def test_users_preload_reaches_the_child_unchanged(runner, work, way, preload):
    outcome = runner.same_as_stock(STARTER, way, "python3", CHILD, env={"LD_PRELOAD": preload})
    assert f" {preload}\n" in outcome.stdout
    work.assert_recorded()


@pytest.mark.parametrize("way", ["direct", "bash", "system"])
def test_other_programs_see_nothing_that_they_could_cache(runner, way):
    outcome = runner.profiled(STARTER, way, "env").succeeded()
    assert "LD_PRELOAD" not in outcome.stdout
    assert "PROFPYTHON_PLAN" not in outcome.stdout


@pytest.mark.parametrize("flag", ["-static", "-fsanitize=address"])
def test_program_that_cannot_carry_the_runtime_is_left_alone(runner, flag):
    source = runner.folder / "tool.c"
    source.write_text('#include <stdlib.h>\nint main(void) { return !!getenv("LD_PRELOAD"); }\n')
    if subprocess.call(["cc", flag, source, "-o", runner.folder / "tool"]) != 0:
        pytest.skip(f"this compiler cannot build with {flag}")
    assert runner.profiled(STARTER, "direct", "./tool") == (0, "", "")


def test_program_that_embeds_python_is_left_alone(runner):
    venv = runner.folder / "other"
    runner.stock("-m", "venv", "--without-pip", "--copies", venv).succeeded()
    debugger = (venv / "bin" / "python").rename(venv / "bin" / "debugger")
    runner.same_as_stock(STARTER, "direct", debugger, CHILD)
    assert_only_the_starter_is_profiled(runner)


def test_child_can_opt_out(runner):
    runner.same_as_stock(STARTER, "direct", "env", "PROFPYTHON_OFF=1", "python3", CHILD)
    assert_only_the_starter_is_profiled(runner)
    assert runner.report()["processes"][1]["not_profiled_because"] == "turned off"


def test_child_with_a_profile_of_its_own_says_so(runner):
    child = [runner.launcher, "--prof-quiet", "--prof-output=own.profpy", "-c", "pass"]
    report = runner.record(STARTER, "direct", *child)
    assert report["processes"][1]["not_profiled_because"] == "in a run of its own"


def test_installation_whose_path_has_spaces_adopts_too(runner, work):
    home = runner.base / "my tools"
    shutil.copytree(runner.build.folder.parent / "lib", home / "lib")
    shutil.copytree(runner.build.folder, home / "bin")
    runner.launcher = home / "bin" / "profpython"
    runner.same_as_stock(STARTER, "shell", "python3", CHILD)
    work.assert_recorded()


def test_thread_with_a_small_stack_can_start_a_child_with_a_huge_environment(runner):
    code = (
        "import subprocess, threading; threading.stack_size(96 << 10)\n"
        "env = {f'V{n}': '' for n in range(20000)}\n"
        "threading.Thread(target=lambda: print(subprocess.call('/bin/true', env=env))).start()"
    )
    assert runner.same_as_stock("-c", code).stdout == "0\n"
