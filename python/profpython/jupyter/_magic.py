"""`%%profpython`: the part of the kernel's run that lies between a cell's start and its end."""

import ast
import sys
import time
from typing import Any, NamedTuple

from IPython.core.error import UsageError
from IPython.core.interactiveshell import InteractiveShell
from IPython.display import publish_display_data

from profpython import _runtime
from profpython._notebook import frame
from profpython._report_command import ReportError, run_report

from . import _command_line
from ._cell_sources import send_new_cells

_NOT_PROFILED = """\
%%profpython needs a kernel that runs under profpython, and this one does not. Register one with

    !{command} -m profpython.jupyter

then reload this page, and choose the kernel "Python (profpython)".
In a terminal, start IPython as: profpython -m IPython"""

_OWN_OUTPUT_OPTIONS = ("-o", "--output", "--format", "--view", "--open", "--diff")
_SETTLING_S = 0.15  # Workers send what they did at their next tick.
_US_PER_S = 1_000_000


class _Mark(NamedTuple):
    seconds: str
    profile: str


def _mark() -> _Mark:
    age_us, _, profile = _runtime.mark().partition(" ")
    if not profile:
        raise UsageError("the profiler of this kernel does not answer; restart the kernel")
    return _Mark(f"{int(age_us) / _US_PER_S:.6f}", profile)


def _report(*arguments: str) -> str:
    try:
        return run_report(*arguments)
    except ReportError as error:
        raise UsageError(str(error)) from None


def _read_options(line: str) -> list[str]:
    """A wrong one is better found before a long cell than after it."""
    try:
        options = _command_line.split(line)
    except ValueError as error:
        raise UsageError(f"%%profpython: {error}") from None
    if options:
        _report(*options, "--version")
    return options


def _compile(shell: Any, line: str, cell: str) -> list[Any]:
    """The statements, and then the final expression if there is one."""
    # With a line in the magic's place, lines keep the numbers that the notebook shows.
    source = f"# %%profpython {line}\n{shell.transform_cell(cell)}"
    name = shell.compile.cache(source, shell.execution_count)
    tree = shell.transform_ast(shell.compile.ast_parse(source, filename=name))
    if not tree.body or not isinstance(tree.body[-1], ast.Expr):
        return [shell.compile(tree, name, "exec")]
    last = ast.Expression(tree.body.pop().value)
    return [shell.compile(tree, name, "exec"), shell.compile(last, name, "eval")]


def _show(start: _Mark, options: list[str]) -> None:
    end = _mark()
    send_new_cells()
    time.sleep(_SETTLING_S)
    arguments = [start.profile, f"--since={start.seconds}", f"--until={end.seconds}", *options]
    text = _report(*arguments)
    if any(option.startswith(_OWN_OUTPUT_OPTIONS) for option in options):
        print(text, end="")
        return
    page = frame(_report("--format=html", *arguments))
    publish_display_data({"text/plain": text, "text/html": page})


def register(shell: InteractiveShell) -> None:
    def profpython(line: str, cell: str) -> object:
        """Profiles a cell with all its workers, and shows the report.

        Usage: %%profpython [options of profpython-report]

        --metric=wall   count waiting too
        --view=lines    text in place of the HTML report
        -o FILE         write the report, or an export, to a file
        """
        if not _runtime.active():
            raise UsageError(_NOT_PROFILED.format(command=_command_line.quote(sys.executable)))
        options = _read_options(line)
        parts = _compile(shell, line, cell)
        value = None
        start = _mark()
        try:
            for code in parts:
                value = eval(code, shell.user_global_ns, shell.user_ns)
        finally:
            _show(start, options)
        return None if cell.rstrip().endswith(";") else value

    shell.register_magic_function(profpython, "cell")
    if _runtime.active():
        shell.events.register("post_run_cell", send_new_cells)
