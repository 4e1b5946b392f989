"""task_crowd.py LOOP TASKS WAVES: crowds of tasks that each pass through three awaits. Prints how
long they were suspended, by the name of the function."""

import asyncio
import json
import sys
from time import monotonic

suspended = dict.fromkeys(("connect", "read", "close", "wave"), 0.0)


async def connect():
    start = monotonic()
    await asyncio.sleep(1)  # connect
    suspended["connect"] += monotonic() - start


async def read():
    start = monotonic()
    await asyncio.sleep(2)  # read
    suspended["read"] += monotonic() - start


async def close():
    start = monotonic()
    await asyncio.sleep(1)  # close
    suspended["close"] += monotonic() - start


async def client():
    await connect()
    await read()
    await close()


async def wave(task_count):
    clients = asyncio.gather(*[client() for _ in range(task_count)])
    start = monotonic()
    await clients  # wave
    suspended["wave"] += monotonic() - start


async def main(task_count, wave_count):
    for _ in range(wave_count):
        await wave(task_count)


loop, tasks, waves = sys.argv[1:]
__import__(loop).run(main(int(tasks), int(waves)))
print(json.dumps(suspended))
