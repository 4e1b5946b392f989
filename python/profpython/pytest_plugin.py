"""Labels the work of each test. Under stock python it registers no hook that does anything.

The names are those that profiler/model/label_names.h describes. They are the process's ambient
label, so that they also reach a test's threads, and tasks on a loop that is older than the test.

PYTEST_DONT_REWRITE: it has no assertions.
"""

from __future__ import annotations

from collections.abc import Generator
from typing import Any, ClassVar

import pytest

from ._runtime import active, set_ambient

_PLUGIN_NAME = "profpython"  # As in `-p no:profpython`.
_COLLECTION = "pytest collection"
_PARAMETER_FIXTURE = "get_direct_param_fixture_func"  # What `parametrize` makes of an argument.

_Wrapper = Generator[None, object, None]
_outermost = pytest.hookimpl(hookwrapper=True, tryfirst=True)


class _Labeller:
    # Shared, since a test may run pytest in the same process.
    _names: ClassVar[list[str]] = []

    def __init__(self) -> None:
        self._depth_before_teardown: dict[int, int] = {}

    def _enter(self, name: str) -> int:
        self._names.append(name)
        set_ambient(*self._names)
        return len(self._names) - 1

    def _leave(self, depth: int) -> None:
        del self._names[depth:]
        set_ambient(*self._names)

    def _under(self, name: str) -> _Wrapper:
        depth = self._enter(name)
        try:
            yield
        finally:
            self._leave(depth)

    @_outermost
    def pytest_load_initial_conftests(self) -> _Wrapper:
        yield from self._under(_COLLECTION)

    @_outermost
    def pytest_collection(self) -> _Wrapper:
        yield from self._under(_COLLECTION)

    @_outermost
    def pytest_runtest_setup(self, item: pytest.Item) -> _Wrapper:
        yield from self._under(f"{item.nodeid} (setup)")

    @_outermost
    def pytest_runtest_call(self, item: pytest.Item) -> _Wrapper:
        yield from self._under(item.nodeid)

    @_outermost
    def pytest_runtest_teardown(self, item: pytest.Item) -> _Wrapper:
        yield from self._under(f"{item.nodeid} (teardown)")

    @_outermost
    def pytest_fixture_setup(self, fixturedef: pytest.FixtureDef[Any]) -> _Wrapper:
        if getattr(fixturedef.func, "__name__", "") == _PARAMETER_FIXTURE:
            yield
            return
        name = f"fixture {fixturedef.argname}"
        yield from self._under(name)

        def begin_teardown() -> None:
            self._depth_before_teardown[id(fixturedef)] = self._enter(name)

        # The last finalizer to be added runs first.
        fixturedef.addfinalizer(begin_teardown)

    def pytest_fixture_post_finalizer(self, fixturedef: pytest.FixtureDef[Any]) -> None:
        depth = self._depth_before_teardown.pop(id(fixturedef), None)
        if depth is not None:
            self._leave(depth)


def pytest_addoption(pluginmanager: pytest.PytestPluginManager) -> None:
    """The earliest hook: it comes before any conftest.py is imported."""
    if active() and not pluginmanager.has_plugin(_PLUGIN_NAME):
        pluginmanager.register(_Labeller(), _PLUGIN_NAME)
