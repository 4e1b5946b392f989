"""profpython.exe in the place of python.exe."""

import json
import shutil

import pytest
from linked_code import assert_licences_match
from terminal import CTRL_C, Terminal
from test_options import assert_refused
from wine import CASES, windows_path

AWKWARD = "caf\u00e9 \u8a08\u7b97 \U0001f40d"
PRINT_PREFIXES = "import sys; print(ascii([sys.prefix, sys.base_prefix, sys.path]))"


def test_arguments_arrive_unchanged(runner):
    words = [AWKWARD, "", 'a "b" c', "back\\slash\\", '\\"', "*", "%PATH%"]
    code = "import json, sys; print(json.dumps(sys.argv[1:]))"
    assert runner.same_as_stock("-c", code, *words).json() == words


def test_half_of_a_surrogate_pair_arrives_too(runner):
    code = "import subprocess, sys; subprocess.run([sys.executable, '-c', sys.argv[1], '\\ud800'])"
    outcome = runner.profiled("-c", code, "import sys; print(ascii(sys.argv[1]))")
    assert outcome == (0, "'\\ud800'\n", "")


def test_every_path_may_hold_spaces_and_any_letter(runner):
    folder = runner.folder / AWKWARD
    for part in ("bin", "lib"):
        shutil.copytree(runner.build.folder.parent / part, folder / part)
    script, profile = folder / f"{AWKWARD}.py", folder / f"{AWKWARD}.profpy"
    script.write_text("sum(range(20_000_000))  # \u00e9t\u00e9\n")
    command = [folder / "bin" / "profpython.exe", f"--prof-output={profile.name}", script]
    outcome = runner.run(command, cwd=folder, env={"COLUMNS": 200}).succeeded()
    assert f"{script.name}:1" in outcome.stderr
    assert "# \u00e9t\u00e9" in outcome.stderr
    assert len(outcome.messages) == 1
    assert runner.report(profile).line_seconds(script, "sum(") > 0


@pytest.mark.parametrize(
    ("code", "status"),
    [
        ("raise SystemExit(70000)", 70000),
        ("raise SystemExit(-1)", 0xFFFFFFFF),
        ("1 / 0", 1),
        ("raise KeyboardInterrupt", 0xC000013A),
        ("import os; os._exit(300)", 300),
        ("import _winapi; _winapi.ExitProcess(0xC0DE0001)", 0xC0DE0001),
        ("import ctypes; ctypes.windll.kernel32.ExitProcess(301)", 301),
    ],
)
def test_exit_code_is_exact_and_the_summary_is_printed(runner, code, status):
    outcome = runner.stock(CASES, "call", *runner.command("-c", code, quiet=False))
    assert int(outcome.stdout) == status
    assert "profpython-report" in outcome.stderr
    assert runner.report()["complete"]


def test_summary_follows_a_standard_error_that_was_put_back(runner):
    outcome = runner.profiled(CASES, "capture_errors", quiet=False).succeeded()
    assert "profpython-report" in outcome.stderr


def test_summary_stays_out_of_a_file_that_took_the_place_of_standard_error(runner):
    code = "import os; os.close(2); os.write(os.open('data', os.O_WRONLY | os.O_CREAT), b'mine')"
    runner.profiled("-c", code, quiet=False).succeeded()
    assert (runner.folder / "data").read_bytes() == b"mine"


def interrupt(runner, case):
    command = runner.command(windows_path(CASES), case, quiet=False)
    with Terminal(runner, ["wine", *command]) as terminal:
        terminal.expect("worked")
        terminal.type(CTRL_C)
        return terminal.finish()


def test_ctrl_c_raises_keyboard_interrupt(runner, work):
    status, output = interrupt(runner, "work_and_wait")
    assert status == 0xC000013A & 0xFF
    assert "KeyboardInterrupt" in output
    assert "profpython-report" in output
    work.assert_recorded()


def test_ctrl_c_without_a_handler_ends_the_program_and_its_profile(runner):
    _, output = interrupt(runner, "wait_without_handler")
    assert "KeyboardInterrupt" not in output
    assert "profpython-report" in output
    assert runner.report()["complete"]


def test_extension_modules_find_their_libraries(runner):
    runner.same_as_stock("-c", "import bz2, ctypes, lzma, pyexpat, sqlite3, ssl, zlib")


def test_venv_made_by_profpython_runs_the_stock_interpreter(runner, venv):
    code = "import json, sys; print(json.dumps([sys.prefix, sys.executable]))"
    python = venv / "Scripts" / "python.exe"
    outcome = runner.run([python, "-c", code])
    assert outcome.json() == [windows_path(venv), windows_path(python)]
    assert outcome.stderr == ""


def test_activated_venv_is_used(runner, activated_venv):
    expected = runner.run([activated_venv / "Scripts" / "python.exe", "-c", PRINT_PREFIXES])
    assert runner.profiled("-c", PRINT_PREFIXES) == expected.succeeded()


def test_missing_python_dll_is_named(runner, activated_venv):
    (activated_venv / "pyvenv.cfg").write_text(f"home = {windows_path(runner.base / 'gone')}\n")
    outcome = runner.profiled("-c", "pass")
    assert_refused(outcome, ".dll is missing from " + windows_path(runner.base / "gone"))


def test_native_stacks_are_refused_by_name(runner):
    assert_refused(runner.profiled("--prof-native", "-c", "pass"), "--prof-native")


def test_wheel_installs_and_runs(runner, venv, given_path):
    scripts, wheel = venv / "Scripts", given_path("--wheel")
    assert wheel.name.endswith("-py3-none-win_amd64.whl")
    runner.run([scripts / "python.exe", "-m", "pip", "install", "--no-index", wheel]).succeeded()
    command = [scripts / "profpython.exe", CASES, "pool"]
    workers = runner.run(command).json()
    report = runner.run([scripts / "profpython-report.exe", "--format=json"]).json()
    assert {process["pid"] for process in report["processes"]} >= set(workers)

    code = "import json, profpython; print(json.dumps([profpython.__file__, profpython.active()]))"
    for name, is_active in (("python.exe", False), ("profpython.exe", True)):
        file, answer = json.loads(runner.run([scripts / name, "-c", code]).stdout)
        assert (file.startswith(windows_path(venv)), answer) == (True, is_active)


def test_wheel_has_the_licences_of_what_is_linked(given_path):
    held = assert_licences_match(given_path("--wheel"), given_path("--wheel-build"))
    assert {"libuv", "mingw-w64"} <= held


def test_the_magics_options_keep_their_backslashes(runner):
    code = "from profpython.jupyter._command_line import split; print(*split(input()), sep='|')"
    line = r"""-o C:\out\cell.html --diff "\\host\my runs\\" --label='a #1'"""
    outcome = runner.profiled("-c", code, input=line).succeeded()
    assert outcome.stdout == r"-o|C:\out\cell.html|--diff|\\host\my runs\\|--label=a #1" + "\n"
