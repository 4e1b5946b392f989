"""The installed man pages, and completion in real shells."""

import os
import pty
import re
import select
import subprocess

import pytest
from installing import run

TIMEOUT_S = 120
SHELLS = {
    "bash": ("bash --norc -i", "for file in {}/bash-completion/completions/*; do . $file; done"),
    "zsh": ("zsh -f -i", "fpath=({}/zsh/site-functions $fpath); autoload compinit; compinit -u -D"),
}
COMPLETIONS = {
    "profpython --prof-pa": "--prof-paused",
    "profpython --prof-quiet --prof-ra\t5": "--prof-quiet --prof-rate=5",
    "profpython --prof-output=old": "--prof-output=old.profpy",
    "profpython --prof-run profpython-rep": "--prof-run profpython-report",
    "profpython scr": "script.py",
    "profpython script.py --prof-pa": "script.py --prof-pa",
    "profpython-report ol": "old.profpy",
    "profpython-report old.profpy --all": "old.profpy --all-frames",
    "profpython-report --format=spe": "--format=speedscope",
    "profpython-report --view tr": "--view tree",
    "profpython-report --diff=ol": "--diff=old.profpy",
    "profpython-report -o scr": "-o script.py",
    "profpython-report --label=scr": "--label=scr",
}


@pytest.mark.parametrize(
    ("command", "help_option"), [("profpython", "--prof-help"), ("profpython-report", "--help")]
)
def test_a_man_page_is_sound_and_has_every_option(installed, command, help_option):
    page = installed / f"share/man/man1/{command}.1"
    assert run("mandoc", "-Tlint", "-Wwarning", page) == ""
    text = re.sub(".\b", "", run("mandoc", "-Tascii", "-Owidth=200", page))
    names = re.findall(
        r"--[a-z]+[a-z-]*[a-z]\b|PROFPYTHON_\w+", run(installed / "bin" / command, help_option)
    )
    assert len(names) > 10
    assert [name for name in names if name not in text] == []


def read_match(terminal, pattern):
    text = ""
    while not (match := re.search(pattern, text)):
        assert select.select([terminal], [], [], TIMEOUT_S)[0], f"the shell hangs after {text!r}"
        text += os.read(terminal, 4096).decode()
    return match[1]


@pytest.mark.parametrize("shell", SHELLS)
def test_the_tab_key_completes_options_choices_and_files(installed, shell, tmp_path):
    command, setup = SHELLS[shell]
    (tmp_path / "script.py").touch()
    (tmp_path / "old.profpy").touch()
    body = '{ printf "<%s>\\n" "got $*"; }'
    functions = f"profpython() {body}; profpython-report() {body}"
    environment = {"PATH": os.environ["PATH"], "TERM": "xterm", "HOME": str(tmp_path)}
    terminal, other_end = pty.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), other_end)
    process = subprocess.Popen(
        command.split(), cwd=tmp_path, env=environment, start_new_session=True, **streams
    )

    def enter(keys):
        os.write(terminal, f"{keys}\n".encode())
        return read_match(terminal, r"<got (.*)>")

    try:
        enter(f"{setup.format(installed / 'share')}; {functions}; profpython ready")
        assert {typed: enter(f"{typed}\t") for typed in COMPLETIONS} == COMPLETIONS
    finally:
        process.kill()
        process.wait()
        os.close(terminal)
        os.close(other_end)
