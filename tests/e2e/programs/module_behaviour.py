"""Prints what a program can see of the module, which must not depend on the profiler."""

import asyncio
import contextlib
import inspect
import pickle

import profpython
from profpython import label


@label("plain")
def plain(number, *, plus=1):
    """Adds."""
    return number + plus


@label("generator")
def generator():
    try:
        received = yield 1
        yield received
    except KeyError:
        yield "caught"
    finally:
        print("closed")
    return "done"


@label("coroutine")
async def coroutine():
    return [item async for item in async_generator()]


@label("async generator")
async def async_generator():
    yield 1
    await asyncio.sleep(0)
    yield 2


class Thing:
    @label("method")
    def method(self):
        return "method"

    @label("static")
    @staticmethod
    def static():
        return "static"


print(profpython.pause(), profpython.resume())
print(plain(1, plus=2), plain.__name__, plain.__doc__, inspect.signature(plain))
print(pickle.loads(pickle.dumps(plain)) is plain, pickle.loads(pickle.dumps(label("x"))))
print(inspect.isgeneratorfunction(generator), inspect.iscoroutinefunction(coroutine))
print(inspect.isasyncgenfunction(async_generator), asyncio.run(coroutine()))
print(Thing().method(), Thing().static())

steps = generator()
print(next(steps), steps.send("sent"), steps.throw(KeyError()))
steps.close()

with contextlib.suppress(KeyError), label("\udc80 é\0" * 2000) as value:
    print(value)
    raise KeyError
with contextlib.ExitStack() as stack:
    for depth in range(1000):
        stack.enter_context(label(str(depth)))
label("never entered").__exit__(None, None, None)

for wrong_use in (lambda: label(1), lambda: label(plain), lambda: label("x")(Thing)):
    try:
        wrong_use()
    except TypeError as error:
        print(error)
