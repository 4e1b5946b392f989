"""The module that is built into the profpython executable, or stand-ins for it."""

from __future__ import annotations

import _imp
from _contextvars import ContextVar

# Ends each name in the variable's value. No UTF-8 holds this byte.
_END = b"\xff"

# The names of the labels that are entered, outermost first. Nothing in this process reads them: a
# profiler that is attached does, in runtime/attach/target_labels.c.
label_variable: ContextVar[bytes] = ContextVar("profpython.label", default=_END)


class Label:
    __slots__ = ("_encoded", "_name")
    _encoded: bytes
    _name: str

    def __new__(cls, name: str, /) -> Label:
        if not isinstance(name, str):
            raise TypeError("a label's name must be a str")
        self = super().__new__(cls)
        self._name = name
        self._encoded = name.encode(errors="backslashreplace") + _END
        return self

    @property
    def name(self) -> str:
        return self._name

    def __enter__(self) -> None:
        label_variable.set(label_variable.get() + self._encoded)

    def __exit__(self, *exception: object) -> None:
        names = label_variable.get()
        start = names.rfind(_END + self._encoded)
        if start >= 0:
            label_variable.set(names[: start + 1])


def active() -> bool:
    """Whether this process is part of a profpython run."""
    return False


def has_duration() -> bool:
    """Whether that run will stop recording while its program runs on."""
    return False


def pause() -> None:
    """Stops recording, in every process of the run."""


def resume() -> None:
    """Starts recording, in every process of the run."""


def mark() -> str:
    """Keeps earlier and later work apart, and has the earlier written out.

    Returns the run's age in microseconds, a space, and the profile's path; or nothing on failure.
    """
    return ""


def add_source(path: bytes, first_line: int, text: bytes, /) -> None:
    """Puts whole lines in the profile that no file holds: `max_source_bytes` with the path."""


def set_ambient(*names: str) -> None:
    """Nests the names, and makes that the label of all in this process that has none."""


max_source_bytes = 16 * 1024
private_folder = ""


def _take_built_in() -> None:
    """`import` would not do: the module is kept out of sys.builtin_module_names."""
    if not _imp.is_builtin("_profpython"):
        return
    module = _imp.create_builtin(type(__spec__)("_profpython", None))
    try:
        _imp.exec_builtin(module)
    except ImportError:  # In a subinterpreter.
        return
    globals().update((name, value) for name, value in vars(module).items() if name[0] != "_")


_take_built_in()

# How a profiler that is attached finds the variable in a context.
label_key = f"{id(label_variable)} {hash(label_variable) % 2**64}"
