"""The module that is built into the profpython executable, or idle stand-ins for it."""

from __future__ import annotations

import _imp


class Label:
    __slots__ = ("_name",)
    _name: str

    def __new__(cls, name: str, /) -> Label:
        if not isinstance(name, str):
            raise TypeError("a label's name must be a str")
        self = super().__new__(cls)
        self._name = name
        return self

    @property
    def name(self) -> str:
        return self._name

    def __enter__(self) -> None:
        pass

    def __exit__(self, *exception: object) -> None:
        pass


def active() -> bool:
    """Whether this process is part of a profpython run."""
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


max_source_bytes = 0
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
    for function in (active, pause, resume):
        function.__module__ = "profpython"  # Where pickle is to look for it.


_take_built_in()
