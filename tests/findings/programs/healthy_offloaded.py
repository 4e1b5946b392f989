"""An event loop that hands its computations to processes."""

import asyncio
from concurrent.futures import ProcessPoolExecutor

from common import crunch


async def main():
    loop = asyncio.get_running_loop()
    with ProcessPoolExecutor(2) as executor:
        jobs = [loop.run_in_executor(executor, crunch, 100) for _ in range(32)]
        print("RESULT", sum(await asyncio.gather(*jobs)))


if __name__ == "__main__":
    asyncio.run(main())
