"""Programs that watch themselves, or bring a scheduler of their own."""

import os
import signal
import sys

from _cases import run_case, spawn, wait
from _truth import burn, hot_spot, spin


def fibonacci(n):
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)


def hook(setter):
    def count(frame, event, argument):
        key = (frame.f_code.co_name, event)
        counts[key] = counts.get(key, 0) + 1
        return count

    counts = {}
    getattr(sys, setter)(count)
    fibonacci(21)
    getattr(sys, setter)(None)
    print(counts)


def audit():
    sys.addaudithook(lambda event, arguments: os.write(1, f"{event}\n".encode()))
    spin(0.05)
    wait(os.fork() or os._exit(0))


def monitoring():
    spin(0.03)
    print([sys.monitoring.get_tool(number) for number in range(6)])


def c_profile():
    import cProfile

    with cProfile.Profile() as profile:
        fibonacci(22)
    print([entry.callcount for entry in profile.getstats() if entry.code is fibonacci.__code__])


def dump_and_crash():
    import ctypes
    import faulthandler

    faulthandler.enable()
    spin(0.05)
    faulthandler.dump_traceback(all_threads=True)
    print(len(sys._current_frames()), flush=True)
    ctypes.string_at(8)


def debugged():
    total = fibonacci(5)
    breakpoint()
    total += fibonacci(6)
    print(total)


def on_uvloop():
    import asyncio

    import uvloop

    async def main():
        signalled = asyncio.Event()
        asyncio.get_running_loop().add_signal_handler(signal.SIGUSR1, signalled.set)
        os.kill(os.getpid(), signal.SIGUSR1)
        await signalled.wait()
        child = await asyncio.create_subprocess_exec(
            sys.executable, __file__, "hot_spot", stdout=asyncio.subprocess.PIPE
        )
        print(await child.communicate(), child.returncode)
        burn(0.15)

    uvloop.run(main())


def on_gevent():
    import gevent.monkey

    gevent.monkey.patch_all()

    def green(name):
        for _ in range(3):
            hot_spot(0.05)
            gevent.sleep(0)
        return name

    print([job.value for job in gevent.joinall([gevent.spawn(green, name) for name in "ab"])])
    # gevent waits for ever for a first child that has ended before its `fork` returns.
    reader, writer = os.pipe()
    child = os.fork() or os._exit(os.read(reader, 1)[0])
    os.write(writer, bytes([3]))
    print(wait(child))


def with_new_title():
    import setproctitle

    setproctitle.setproctitle("worker " * 1000)
    hot_spot()
    print(wait(spawn("hot_spot")))


run_case(globals())
