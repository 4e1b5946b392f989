"""`%%profpython`: records a cell as `profpython.record` does, and shows the report."""

import ast
import contextlib
import os
import tempfile
from typing import Any

from IPython.core.error import UsageError
from IPython.core.interactiveshell import InteractiveShell
from IPython.display import publish_display_data

from profpython import _runtime
from profpython._notebook import frame
from profpython._record import record
from profpython._report_command import RecordError, ReportError, run_report
from profpython._runs import OWN_RUN, Run

from . import _command_line
from ._cell_sources import send_new_cells

_OWN_OUTPUT_OPTIONS = ("-o", "--output", "--format", "--view", "--open", "--diff")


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


def _show(profile: str, options: list[str]) -> None:
    arguments = [profile, *options]
    text = _report(*arguments)
    if any(option.startswith(_OWN_OUTPUT_OPTIONS) for option in options):
        print(text, end="")
        return
    page = frame(_report("--format=html", *arguments))
    publish_display_data({"text/plain": text, "text/html": page})


class _CellRecording(record):
    def __init__(self, path: str, options: list[str]) -> None:
        super().__init__(path)
        self._options = options

    def _add_sources(self, run: Run) -> None:
        send_new_cells(run)

    def __exit__(self, *exception: object) -> None:
        super().__exit__(*exception)
        _show(os.fspath(self), self._options)


def register(shell: InteractiveShell) -> None:
    def profpython(line: str, cell: str) -> object:
        """Profiles a cell with all its workers, and shows the report.

        Usage: %%profpython [options of profpython-report]

        --metric=wall   count waiting too
        --view=lines    text in place of the HTML report
        -o FILE         write the report, or an export, to a file
        """
        options = _read_options(line)
        parts = _compile(shell, line, cell)
        value = None
        with contextlib.ExitStack() as stack:
            folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="profpython-"))
            recording = _CellRecording(os.path.join(folder, "cell.profpy"), options)
            try:
                stack.enter_context(recording)
            except RecordError as error:
                raise UsageError(str(error)) from None
            for code in parts:
                value = eval(code, shell.user_global_ns, shell.user_ns)
        return None if cell.rstrip().endswith(";") else value

    shell.register_magic_function(profpython, "cell")
    if _runtime.active():
        shell.events.register("post_run_cell", lambda result: send_new_cells(OWN_RUN))
