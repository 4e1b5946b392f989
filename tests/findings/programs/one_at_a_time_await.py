"""Independent requests are awaited in a loop. Cure: gather."""

import asyncio

from common import CURED


async def fetch_user(user):
    await asyncio.sleep(0.1)
    return {"id": user}


async def main():
    if CURED:
        users = await asyncio.gather(*map(fetch_user, range(20)))
    else:
        users = []
        for user in range(20):
            users.append(await fetch_user(user))  # planted: one_at_a_time
    print("RESULT", sum(user["id"] for user in users))


asyncio.run(main())
