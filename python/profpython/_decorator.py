"""Runs a function of any kind under a label."""

import functools
import inspect
from collections.abc import AsyncGenerator, Callable, Generator
from contextlib import AbstractContextManager
from typing import Any, TypeVar, cast

Decorated = TypeVar("Decorated", bound=Callable[..., Any])
Scope = AbstractContextManager[None]


def _step_under(scope: Scope, steps: Any) -> Generator[Any, Any, Any]:
    """`yield from`, with the label only while `steps` runs: its consumer's work is not its own."""
    advance, value = steps.send, None
    while True:
        try:
            with scope:
                item = advance(value)
        except StopIteration as end:
            return end.value
        try:
            advance, value = steps.send, (yield item)
        except BaseException as error:
            advance, value = steps.throw, error


def wrap(scope: Scope, function: Decorated) -> Decorated:
    """The wrapper is of the same kind as the function, since frameworks look at that."""

    def plain(*arguments: Any, **keywords: Any) -> Any:
        with scope:
            return function(*arguments, **keywords)

    async def coroutine(*arguments: Any, **keywords: Any) -> Any:
        with scope:
            return await function(*arguments, **keywords)

    def generator(*arguments: Any, **keywords: Any) -> Generator[Any, Any, Any]:
        return (yield from _step_under(scope, function(*arguments, **keywords)))

    async def async_generator(*arguments: Any, **keywords: Any) -> AsyncGenerator[Any, Any]:
        steps = function(*arguments, **keywords)
        advance, value = steps.asend, None
        while True:
            try:
                with scope:
                    item = await advance(value)
            except StopAsyncIteration:
                return
            try:
                advance, value = steps.asend, (yield item)
            except BaseException as error:
                advance, value = steps.athrow, error

    if isinstance(function, staticmethod):
        return cast(Decorated, staticmethod(wrap(scope, function.__func__)))
    wrapper: Callable[..., Any] = plain
    if inspect.iscoroutinefunction(function):
        wrapper = coroutine
    elif inspect.isgeneratorfunction(function):
        wrapper = generator
    elif inspect.isasyncgenfunction(function):
        wrapper = async_generator
    return cast(Decorated, functools.wraps(function)(wrapper))
