"""Coroutines call time.sleep. Cure: await asyncio.sleep."""

import asyncio
import time

from common import CURED


async def poll(job):
    for _ in range(4):
        await asyncio.sleep(0.01)
        if CURED:
            await asyncio.sleep(0.05)
        else:
            time.sleep(0.05)  # planted: blocked_loop
    return job


async def main():
    print("RESULT", sum(await asyncio.gather(*(poll(job) for job in range(10)))))


asyncio.run(main())
