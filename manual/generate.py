"""Fills in a command's man page and completions from its help.

Usage: generate.py COMMAND VERSION MAN_PAGE BASH_FILE ZSH_FILE
"""

import os
import re
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

OPTION = re.compile(
    r"^  (?:(?P<short>-\w), )?(?P<name>--[\w-]+)(?:=(?P<value>\S+))?\s+(?P<help>.+(?:\n {8,}.+)*)",
    re.MULTILINE,
)
PATH_VALUES = ("FILE", "BASE")
COMMAND_OPTION = "--prof-run"


class Option(NamedTuple):
    short: str | None
    name: str
    value: str | None  # Its name, or its choices with bars between them.
    help: str

    @property
    def choices(self) -> list[str]:
        return self.value.split("|") if self.value and "|" in self.value else []


def read_help(command: Path, option: str) -> str:
    environment = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("PROFPYTHON_") and name != "VIRTUAL_ENV"
    }
    return subprocess.check_output([command, option], env=environment, text=True)


def find_options(text: str) -> list[Option]:
    options = [
        Option(match["short"], match["name"], match["value"], " ".join(match["help"].split()))
        for match in OPTION.finditer(text)
    ]
    if len(options) != text.count("\n  -"):
        sys.exit(f"generate.py: some option in this help has a form that is not known:\n{text}")
    return options


def roff(text: str) -> str:
    return "\\&" + text.replace("\\", "\\e").replace("-", "\\-")


def man_entry(option: Option) -> str:
    names = ", ".join(f"\\fB{roff(name)}\\fR" for name in (option.short, option.name) if name)
    value = f"=\\fI{roff(option.value)}\\fR" if option.value else ""
    sentence = option.help[0].upper() + option.help[1:].rstrip(".") + "."
    return f".TP\n{names}{value}\n{roff(sentence)}"


def bash_case(option: Option) -> str:
    names = " | ".join(filter(None, (option.short, option.name)))
    if option.value in PATH_VALUES:
        return f"    {names}) return ;;"
    return f"    {names}) words='{' '.join(option.choices)}' ;;"


def zsh_specification(option: Option, joins_values: bool) -> str:
    description = re.sub(r"([][:\\])", r"\\\1", option.help).replace("'", "'\\''")
    if option.name == COMMAND_OPTION:
        return f"'{option.name}[{description}]:*::command:_normal'"
    if option.value is None:
        names, action = [option.short, option.name], ""
    else:
        names = [option.short, option.name + ("=-" if joins_values else "=")]
        action = f":{option.value}:{'_files' if option.value in PATH_VALUES else ' '}"
    if option.choices:
        action = f":{option.name.lstrip('-')}:({' '.join(option.choices)})"
    return " ".join(f"'{name}[{description}]{action}'" for name in names if name)


def fill(template: str, output: str, values: dict[str, str]) -> None:
    text = Path(__file__).with_name(template).read_text()
    Path(output).parent.mkdir(parents=True, exist_ok=True)
    Path(output).write_text(re.sub(r"@([A-Z_]+)@", lambda match: values[match[1]], text))


def main(command: str, version: str, man_page: str, bash_file: str, zsh_file: str) -> None:
    name = Path(command).name
    is_launcher = name == "profpython"
    text = read_help(Path(command), "--prof-help" if is_launcher else "--help")
    options = find_options(text)
    build_time = float(os.environ.get("SOURCE_DATE_EPOCH") or time.time())
    values = {
        "COMMAND": name,
        "FUNCTION": "_" + name.replace("-", "_"),
        "VERSION": version,
        "DATE": time.strftime("%Y-%m-%d", time.gmtime(build_time)),
        "MAN_OPTIONS": "\n".join(map(man_entry, options)),
        "MAN_VARIABLES": ",\n".join(
            f"\\fB{variable}\\fR" for variable in re.findall(r"PROFPYTHON_\w+", text)
        ),
        "OWN_PREFIX": "--prof-" if is_launcher else "",
        "BASH_OPTIONS": " ".join(option.name + "=" * bool(option.value) for option in options),
        "BASH_CASES": "\n".join(bash_case(option) for option in options if option.value),
        "ZSH_OPTIONS": " \\\n  ".join(zsh_specification(option, is_launcher) for option in options),
        # Two colons: from the first such argument on, no more options are offered.
        "ZSH_REST": "*::argument:_files" if is_launcher else "*:profile:_files",
    }
    fill(f"{name}.1.in", man_page, values)
    fill("completion.bash.in", bash_file, values)
    fill("completion.zsh.in", zsh_file, values)


if __name__ == "__main__":
    main(*sys.argv[1:])
