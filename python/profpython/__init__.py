"""Steers the profiler from inside a program, and reads saved profiles.

Outside a run and a `record` block, labels and pauses do nothing, so they can stay in the code.

PYTEST_DONT_REWRITE: pytest may find this package imported before it looks for plugins.
"""

from __future__ import annotations

from ._label import label
from ._steering import active, pause, resume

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
    from ._record import record
    from ._report_command import RecordError, ReportError
else:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        if name in ("record", "RecordError"):
            from . import _record

            return getattr(_record, name)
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
    "RecordError",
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
    "record",
    "resume",
]


def load_ipython_extension(shell: InteractiveShell) -> None:
    """What `%load_ext profpython` calls."""
    from .jupyter._magic import register

    register(shell)
