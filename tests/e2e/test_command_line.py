"""profpython takes all that python takes, and starts the same interpreter from it."""

import os
import shutil
import sys
import zipfile

import pytest
from harness import PROGRAMS, STOCK, program

STATE = program("interpreter_state")
PRINT_EXECUTABLE = "import sys; print(sys.executable)"


@pytest.mark.short
def test_script_starts_as_under_python(runner):
    runner.same_as_stock(STATE, "one", "", "two words")


@pytest.mark.short
def test_module_starts_as_under_python(runner):
    runner.same_as_stock("-m", STATE.stem, "one", cwd=PROGRAMS)


def test_command_starts_as_under_python(runner):
    runner.same_as_stock("-c", STATE.read_text(), "one")


@pytest.mark.parametrize("arguments", [[], ["-", "one"]], ids=["bare", "dash"])
def test_program_on_stdin_starts_as_under_python(runner, arguments):
    runner.same_as_stock(*arguments, input=STATE.read_text())


def test_folder_starts_as_under_python(runner):
    shutil.copy(STATE, runner.folder / "__main__.py")
    runner.same_as_stock(".")


def test_zip_file_starts_as_under_python(runner):
    with zipfile.ZipFile(runner.folder / "app.pyz", "w") as archive:
        archive.write(STATE, "__main__.py")
    runner.same_as_stock("app.pyz")


@pytest.mark.parametrize(
    "flags",
    [
        "-I",
        "-S",
        "-E -s",
        "-OO -B",
        "-bb -u -q",
        "-X utf8",
        "-X warn_default_encoding",
        "-X dev -X faulthandler",
        "-W error::UserWarning -Wignore",
        "--check-hash-based-pycs always --",
        pytest.param("-P", marks=pytest.mark.skipif(sys.version_info < (3, 11), reason="3.11+")),
    ],
)
def test_flags_mean_the_same(runner, flags):
    runner.same_as_stock(*flags.split(), STATE, env={"PYTHONPATH": "/from/environment"})


@pytest.mark.parametrize(
    "variables",
    [
        "LC_ALL=C",
        "LC_ALL= LC_CTYPE= LANG=C",
        "LC_ALL=C PYTHONUTF8=0 PYTHONCOERCECLOCALE=0",
        "PYTHONIOENCODING=latin-1:replace PYTHONUNBUFFERED=1",
        "PYTHONHASHSEED=7 PYTHONWARNINGS=ignore PYTHONMALLOC=debug",
        f"PYTHONHOME={sys.base_prefix}",
    ],
    ids=lambda variables: variables.partition("=/")[0],
)
def test_variables_mean_the_same(runner, variables):
    environment = dict(pair.split("=") for pair in variables.split())
    runner.same_as_stock(STATE, "caf\u00e9", os.fsdecode(b"raw\xff"), env=environment)


def test_inspect_flag_reads_on_from_stdin(runner):
    runner.same_as_stock("-i", "-c", "answer = 42", input="print(answer)\n")


def test_options_after_the_first_python_argument_belong_to_the_program(runner):
    outcome = runner.same_as_stock("-c", "import sys; print(sys.argv)", "--prof-help", "-V")
    assert "--prof-help" in outcome.stdout


def test_huge_arguments_reach_the_program_and_leave_a_readable_profile(runner):
    runner.same_as_stock("-c", "import sys; print(len(sys.argv))", *["x" * 100_000] * 10)
    assert runner.report()["complete"]


@pytest.mark.parametrize(
    ("code", "status"),
    [
        ("raise SystemExit(42)", 42),
        ("raise SystemExit('message')", 1),
        ("1 / 0", 1),
        ("not python at all", 1),
        ("import ctypes; ctypes.CDLL(None).exit(9)", 9),
    ],
)
@pytest.mark.short
def test_errors_and_statuses_are_pythons_own(runner, code, status):
    runner.same_as_stock("-c", code, status=status)
    assert runner.report()["complete"]


@pytest.mark.parametrize("arguments", ["-V", "-VV", "-h", "--no-such-flag", "missing.py"])
def test_python_answers_by_itself_and_no_profile_is_left(runner, arguments):
    expected = runner.stock(arguments)
    status, *streams = runner.run([runner.launcher, arguments])
    renamed = [text.replace(str(runner.launcher), STOCK) for text in streams]
    assert (status, *renamed) == expected
    assert not list(runner.folder.iterdir())


@pytest.mark.short
def test_executable_is_the_launcher(runner):
    assert runner.profiled("-c", PRINT_EXECUTABLE).stdout == f"{runner.launcher}\n"


@pytest.mark.parametrize("spelling", ["{}/links/alias", "links/alias", "./links/alias", "alias"])
def test_executable_is_absolute_with_symlinks_unresolved(runner, spelling):
    link = runner.folder / "links" / "alias"
    link.parent.mkdir()
    link.symlink_to(runner.launcher)
    command = [spelling.format(runner.folder), "--prof-quiet", "-c", PRINT_EXECUTABLE]
    assert runner.run(command, env={"PATH": link.parent}) == (0, f"{link}\n", "")


@pytest.mark.short
def test_orig_argv_names_the_launcher_without_its_options(runner):
    code = "import json, sys; print(json.dumps(sys.orig_argv))"
    outcome = runner.profiled("--prof-rate=50", "-B", "-c", code, "one")
    assert outcome.json() == [str(runner.launcher), "-B", "-c", code, "one"]


def test_extension_modules_load(runner):
    runner.same_as_stock("-c", "import ssl, zlib, numpy; print(ssl.OPENSSL_VERSION, numpy.eye(2))")


def test_tiny_run_leaves_a_valid_profile(runner):
    report = runner.record("-IS", "-c", "pass")
    assert report["complete"]
    assert len(report["processes"]) == 1
    assert report["cpu_s"] > 0
