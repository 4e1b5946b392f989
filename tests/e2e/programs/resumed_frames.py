"""Work inside frames that are suspended and resumed."""

import asyncio

from _truth import burn


def generator():
    for _ in range(3):
        burn(0.05)
        yield


def delegator():
    yield from generator()


def consumer():
    for _ in delegator():
        pass


async def coroutine():
    for _ in range(3):
        burn(0.05)
        await asyncio.sleep(0)


async def async_generator():
    for _ in range(3):
        burn(0.05)
        yield


async def awaiter():
    await coroutine()
    async for _ in async_generator():
        pass


consumer()
asyncio.run(awaiter())
