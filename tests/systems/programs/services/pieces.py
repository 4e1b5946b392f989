"""Work that shows in a profile under a name of the caller's choice."""

import asyncio
import time
import types


def _spin():
    end = time.thread_time() + 0.05  # Five sampling intervals.
    while time.thread_time() < end:
        sum(range(1000))


def work(phase, case):
    """Works in a function that is named `piece_CASE_PHASE`."""
    fields = [field for field in ("co_name", "co_qualname") if hasattr(_spin.__code__, field)]
    code = _spin.__code__.replace(**dict.fromkeys(fields, f"piece_{case}_{phase}"))
    types.FunctionType(code, globals())()


def work_for_loop(loop, case):
    """For another thread. Its work belongs to a task only once that task has begun to await it."""
    asyncio.run_coroutine_threadsafe(asyncio.sleep(0), loop).result()
    work("handler", case)
