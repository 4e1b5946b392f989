"""Steers the profiler from inside a program, and reads saved profiles.

Under stock python everything but `load` does nothing, so the calls can stay in the code.

PYTEST_DONT_REWRITE: pytest may find this package imported before it looks for plugins.
"""

from __future__ import annotations

from ._label import label
from ._runtime import active, pause, resume

# Importing `typing` would take longer than all the rest.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from IPython.core.interactiveshell import InteractiveShell

    from ._profile import (
        Finding,
        Frame,
        Function,
        LabelTotal,
        Line,
        PathPart,
        Process,
        Profile,
        Suspended,
        Task,
        Thread,
        Wait,
        Waiting,
        load,
    )
    from ._report_command import ReportError
else:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from . import _profile

        return getattr(_profile, name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})


__all__ = [
    "Finding",
    "Frame",
    "Function",
    "LabelTotal",
    "Line",
    "PathPart",
    "Process",
    "Profile",
    "ReportError",
    "Suspended",
    "Task",
    "Thread",
    "Wait",
    "Waiting",
    "active",
    "label",
    "load",
    "pause",
    "resume",
]


def load_ipython_extension(shell: InteractiveShell) -> None:
    """What `%load_ext profpython` calls."""
    from .jupyter._magic import register

    register(shell)
