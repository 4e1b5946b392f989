"""A long computation stops the coroutines that page through results. Cure: run it in a thread."""

import asyncio

from common import CURED, digest


async def page_through(feed):
    for _ in range(26):
        await asyncio.sleep(0.05)
    return feed


async def verify_archive():
    await asyncio.sleep(0.1)
    if CURED:
        return await asyncio.to_thread(digest, 1100)
    return digest(1100)  # planted: blocked_loop


async def main():
    tasks = [asyncio.create_task(page_through(feed)) for feed in range(5)]
    tasks.append(asyncio.create_task(verify_archive()))
    print("RESULT", sum([await task for task in tasks]))


asyncio.run(main())
