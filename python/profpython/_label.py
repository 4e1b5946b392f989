"""`profpython.label`: the runtime's context manager, which is also a decorator."""

from __future__ import annotations

from ._runtime import Label

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, TypeVar

    Decorated = TypeVar("Decorated", bound=Callable[..., Any])


class label(Label):
    """Names the work of this thread, task or greenlet, and of the processes that it starts.

    Use it as `with label("load"):`, or as `@label("load")` on a function, a coroutine function or a
    generator function. Labels nest. One object may be used by any number of threads at once.
    """

    __slots__ = ()
    __module__ = "profpython"

    def __call__(self, function: Decorated, /) -> Decorated:
        if not callable(function) or isinstance(function, type):
            raise TypeError(f"a label decorates a function, not {function!r}")
        from ._decorator import wrap

        return wrap(self, function)

    def __reduce__(self) -> tuple[type[label], tuple[str]]:
        return label, (self.name,)

    def __repr__(self) -> str:
        return f"profpython.label({self.name!r})"
