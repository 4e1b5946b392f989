"""`active`, `pause` and `resume`: for the run that this process is in, and for one that
`profpython.record` has attached to it or to an ancestor."""

import os

from . import _runtime

# Holds the address of the attached run, for the workers that a block starts.
ADDRESS_VARIABLE = "PROFPYTHON_BLOCK"


def active() -> bool:
    """Whether this process is being recorded, paused or not."""
    if _runtime.active():
        return True
    if address := os.environ.get(ADDRESS_VARIABLE):
        from . import _pipe

        return _pipe.is_open(address)
    return False


def _set_attached_run_paused(is_paused: bool) -> None:
    if address := os.environ.get(ADDRESS_VARIABLE):
        from . import _pipe

        _pipe.set_paused(address, is_paused)


def pause() -> None:
    """Stops recording, in every process of the run."""
    _runtime.pause()
    _set_attached_run_paused(True)


def resume() -> None:
    """Starts recording, in every process of the run."""
    _set_attached_run_paused(False)
    _runtime.resume()


active.__module__ = pause.__module__ = resume.__module__ = "profpython"
