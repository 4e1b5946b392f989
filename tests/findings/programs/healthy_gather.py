"""Coroutines that wait at the same time, and compute only briefly."""

import asyncio
import json


async def follow(feed):
    for page in range(8):
        await asyncio.sleep(0.2)
        text = json.dumps({"feed": feed, "page": page})
    return len(text)


async def main():
    print("RESULT", sum(await asyncio.gather(*map(follow, range(50)))))


asyncio.run(main())
