"""Virtual environments, start-up hooks, variables, and other tools that start profpython."""

import os
import shutil
import sysconfig
import venv
import zipfile
from pathlib import Path

import pytest
from confinement import with_empty_disk_at
from harness import PROGRAMS, STOCK, program

PRINT_ENVIRONMENT = "import os; os.execvp('env', ['env', '-0'])"


def make_venv(folder):
    venv.create(folder, symlinks=True)
    return folder


def site_packages(home):
    (folder,) = home.glob("lib/python*/site-packages")
    return folder


def activated(home):
    return {"VIRTUAL_ENV": home, "PATH": f"{home / 'bin'}{os.pathsep}{os.environ['PATH']}"}


def make_script(runner, interpreter):
    script = runner.base / "script"
    script.write_text(f"#!{interpreter}\nprint('done')\n")
    script.chmod(0o755)
    return script


@pytest.fixture
def home(runner):
    """A virtual environment of the same Python as the build's."""
    return make_venv(runner.base / "an env")


@pytest.mark.short
def test_activated_venv_is_used(runner, home):
    expected = runner.run([home / "bin" / "python", program("interpreter_state")]).succeeded()
    assert runner.profiled(program("interpreter_state"), env=activated(home)) == expected


def test_launcher_linked_into_a_venv_uses_it_rather_than_the_activated_one(runner, home):
    link = home / "bin" / "profpython"
    link.symlink_to(runner.launcher)
    expected = runner.run([home / "bin" / "python", program("interpreter_state")]).succeeded()
    other = activated(make_venv(runner.base / "other"))
    assert runner.run([link, "--prof-quiet", program("interpreter_state")], env=other) == expected


def test_child_keeps_its_parents_venv_whatever_its_environment_says(runner, home):
    other = make_venv(runner.base / "other")
    outcome = runner.profiled(program("child_prefix"), other, env=activated(home))
    assert outcome == (0, f"{home}\n" * 4, "")


def test_child_of_a_root_outside_any_venv_ignores_one_activated_later(runner, home):
    runner.same_as_stock(program("child_prefix"), home)


def test_activated_venv_that_has_lost_its_python_is_refused(runner, home):
    for link in home.glob("bin/python*"):
        link.unlink()
    outcome = runner.profiled("-c", "print('ran')", env=activated(home))
    assert (outcome.status, outcome.stdout) == (2, "")
    assert (
        outcome.stderr == f"profpython: {home} has no python any more; reinstall that environment\n"
    )


def test_named_environment_is_used_by_workers_too(runner, home):
    other = make_venv(runner.base / "other")
    outcome = runner.profiled(f"--prof-python={home}", program("child_prefix"), other)
    assert outcome == (0, f"{home}\n" * 4, "")


def test_command_in_the_place_of_a_script_fails_as_under_python_with_a_hint(runner):
    expected = runner.stock("env", ".")
    outcome = runner.profiled("env", ".")
    *errors, hint = outcome.stderr.splitlines()
    assert (outcome.status, outcome.stdout) == (expected.status, "")
    assert [line.partition(": ")[2] for line in errors] == [
        expected.stderr.strip().partition(": ")[2]
    ]
    assert hint.endswith("profpython --prof-run env ...")
    assert not runner.profiled("no-such-command", ".").messages


def test_venv_made_by_profpython_runs_the_stock_interpreter(runner):
    runner.profiled("-m", "venv", "--without-pip", "made").succeeded()
    python = runner.folder / "made" / "bin" / "python"
    assert python.resolve() == Path(STOCK).resolve()
    outcome = runner.run([python, "-c", "import sys; print(sys.prefix)"])
    assert outcome == (0, f"{runner.folder / 'made'}\n", "")


@pytest.mark.short
def test_sitecustomize_sees_the_launcher_and_is_profiled(runner, work):
    shutil.copy(program("startup_hook"), runner.folder / "sitecustomize.py")
    outcome = runner.profiled("-c", "pass", env={"PYTHONPATH": f"{runner.folder}:{PROGRAMS}"})
    assert outcome == (0, f"{runner.launcher}\n", "")
    work.assert_recorded()


def test_pth_file_sees_the_launcher_and_is_profiled(runner, work, home):
    (site_packages(home) / "hook.pth").write_text(f"{PROGRAMS}\nimport startup_hook\n")
    assert runner.profiled("-c", "pass", env=activated(home)) == (0, f"{runner.launcher}\n", "")
    work.assert_recorded()


@pytest.mark.parametrize("preload", [None, "", "libm.so.6", "libm.so.6 libdl.so.2"], ids=repr)
def test_environment_gains_only_the_ticket(runner, preload):
    variables = {"LD_PRELOAD": preload, **runner.asan_option("verify_asan_link_order=0")}
    variables["TRUTH_FILE"] = None
    code = f"import os; print(*os.environ.items(), sep='\\0', flush=True); {PRINT_ENVIRONMENT}"
    expected = runner.stock("-c", code, env=variables).succeeded().stdout
    seen = runner.profiled("--prof-rate=50", "-c", code, env=variables).succeeded().stdout
    expected, seen = (text.replace("\n", "\0").split("\0") for text in (expected, seen))
    assert sorted(entry for entry in seen if "PROFPYTHON_RUN" not in entry) == sorted(expected)


def test_users_preloaded_library_is_loaded(runner):
    variables = {"LD_PRELOAD": "libanl.so.1", **runner.asan_option("verify_asan_link_order=0")}
    runner.same_as_stock("-c", "print('libanl' in open('/proc/self/maps').read())", env=variables)


def test_script_that_names_profpython_by_path_does_not_record(runner):
    assert runner.run([make_script(runner, runner.launcher)]) == (0, "done\n", "")
    assert not list(runner.folder.iterdir())


def test_script_that_names_profpython_by_path_records_to_a_named_output(runner):
    script = make_script(runner, runner.launcher)
    runner.run([script], env={"PROFPYTHON_OUTPUT": runner.profile}).succeeded()
    assert runner.report()["complete"]


def test_script_that_names_profpython_by_path_joins_a_run(runner):
    script = make_script(runner, runner.launcher)
    report = runner.record("-c", f"import subprocess; subprocess.run({str(script)!r})")
    assert any(str(script) in process["argv"] for process in report["processes"][1:])


def test_script_that_names_profpython_by_path_records_when_given_to_it(runner):
    runner.run([runner.launcher, make_script(runner, runner.launcher)]).succeeded()
    assert list(runner.folder.glob(".profpython/*.profpy"))


def test_script_that_finds_profpython_through_env_records(runner):
    script = make_script(runner, "/usr/bin/env profpython")
    runner.run([script], env={"PATH": runner.build.folder}).succeeded()
    assert list(runner.folder.glob(".profpython/*.profpy"))


def test_script_installed_by_pip_does_not_profile_itself(runner):
    pytest.importorskip("pip")
    wheel, target = runner.base / "greeter-1-py3-none-any.whl", runner.base / "target"
    files = {
        "greeter.py": "def main(): print('hello')",
        "greeter-1.dist-info/METADATA": "Metadata-Version: 2.1\nName: greeter\nVersion: 1\n",
        "greeter-1.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n",
        "greeter-1.dist-info/entry_points.txt": "[console_scripts]\ngreet = greeter:main\n",
        "greeter-1.dist-info/RECORD": "",
    }
    with zipfile.ZipFile(wheel, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    pip = ["-m", "pip", "--isolated", "--disable-pip-version-check", "--no-cache-dir"]
    runner.profiled(*pip, "install", "--no-index", f"--target={target}", wheel).succeeded()
    assert runner.run([target / "bin" / "greet"], env={"PYTHONPATH": target}) == (0, "hello\n", "")
    assert not list(runner.folder.iterdir())


@pytest.mark.skipif(not shutil.which("make"), reason="needs make")
def test_make_profiles_each_recipe_and_no_probe(runner, work):
    recipe = f"\t@$(PYTHON) {program('one_hot_spot')} $(SECONDS)\n"
    probe = "SECONDS := $(shell $(PYTHON) -V >/dev/null && echo 0.1)\n"
    (runner.folder / "Makefile").write_text(f"{probe}all:\n{recipe}{recipe}")
    outcome = runner.run(["make"], env={"PYTHON": runner.launcher}).succeeded()
    assert outcome.stdout == "done\ndone\n"
    profiles = list(runner.folder.glob(".profpython/*.profpy"))
    assert [len(runner.report(profile)["processes"]) for profile in profiles] == [1, 1]
    work.assert_recorded(*profiles)


def test_removed_interpreter_works_or_says_to_reinstall(runner):
    folder = Path(STOCK).resolve().parent
    if folder == runner.launcher.resolve().parent:
        pytest.skip("profpython is installed beside the interpreter, and would go with it")
    outcome = runner.profiled("-c", "print('ran')", under=with_empty_disk_at(folder))
    if outcome != (0, "ran\n", ""):
        assert outcome.status > 0
        (line,) = outcome.stderr.splitlines()
        assert "reinstall" in line.lower()


@pytest.mark.skipif(not sysconfig.get_config_var("Py_GIL_DISABLED"), reason="needs free threading")
@pytest.mark.short
def test_gil_stays_off(runner, work):
    assert runner.profiled(program("thread_cases"), "in_parallel") == (0, "False\n", "")
    work.assert_recorded()
