"""Coroutines wait for a command with subprocess.run. Cure: asyncio's own subprocesses."""

import asyncio
import subprocess

from common import CURED

CONVERT = ["sleep", "0.3"]


async def convert(video):
    await asyncio.sleep(0.05)
    if CURED:
        process = await asyncio.create_subprocess_exec(*CONVERT)
        return video + await process.wait()
    return video + subprocess.run(CONVERT).returncode  # planted: blocked_loop


async def main():
    print("RESULT", sum(await asyncio.gather(*map(convert, range(7)))))


asyncio.run(main())
