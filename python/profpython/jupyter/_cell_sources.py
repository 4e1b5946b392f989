"""Puts the text of a notebook's cells in the profile. No file holds it."""

import linecache
import os

from profpython._runs import Run
from profpython._runtime import max_source_bytes

_MAGIC_CALL = "get_ipython().run_cell_magic('profpython'"
_LONGEST_LINE = 1000  # In characters.


def _is_cell(name: str) -> bool:
    folder = os.path.basename(os.path.dirname(name))
    return name.startswith("<ipython-input-") or folder.startswith("ipykernel_")


def _send(run: Run, name: str, lines: list[str]) -> None:
    path = os.fsencode(name)
    first_line, text = 1, b""
    for number, line in enumerate(lines, 1):
        shown = "%%profpython" if line.startswith(_MAGIC_CALL) else line[:_LONGEST_LINE]
        encoded = shown.rstrip("\r\n").encode(errors="replace") + b"\n"
        if len(path) + len(text) + len(encoded) > max_source_bytes:
            run.add_source(path, first_line, text)
            first_line, text = number, b""
        text += encoded
    run.add_source(path, first_line, text)


def send_new_cells(run: Run) -> None:
    for name in linecache.cache.copy().keys() - run.sent_sources:
        if _is_cell(name):
            run.sent_sources.add(name)
            _send(run, name, linecache.getlines(name))
