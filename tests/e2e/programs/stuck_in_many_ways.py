"""Never ends by itself. Prints the pid of its Python child. With "regex", a line on stdin makes a
thread hold the GIL for ever."""

import asyncio
import os
import re
import signal
import subprocess
import sys
import threading
import time


def locked_out():
    lock = threading.Lock()
    lock.acquire()
    lock.acquire()  # locked out


def backtrack():
    sys.stdin.readline()
    re.match(r"(a+)+$", "a" * 80 + "b")  # holds the GIL


def clean_up():
    end = time.thread_time() + 0.05
    while time.thread_time() < end:
        pass
    time.sleep(0.01)


async def listen(event):
    await event.wait()  # suspended


async def serve():
    event = asyncio.Event()
    await asyncio.gather(*(listen(event) for _ in range(20)))


signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
child = os.fork()
try:
    if child == 0:
        time.sleep(1000)  # the child's sleep
    program = subprocess.Popen(["sleep", "1000"])
    threading.Thread(target=locked_out, name="locked", daemon=True).start()
    if "regex" in sys.argv:
        threading.Thread(target=backtrack, name="regex", daemon=True).start()
    print(child, flush=True)
    asyncio.run(serve())  # the event loop
finally:
    clean_up()
