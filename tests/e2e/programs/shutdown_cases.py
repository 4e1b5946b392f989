"""Programs that still have work to do when their last line has run."""

import atexit
import sys
import threading
import time

from _cases import run_case
from _truth import hot_spot, spin


def exit_handler():
    atexit.register(print, "last handler")
    atexit.register(hot_spot)


def late_thread():
    def job():
        threading.main_thread().join()
        hot_spot()
        print("thread finished")

    threading.Thread(target=job).start()


def daemon_threads():
    # Python 3.10 itself may crash if a daemon thread wants the GIL while the interpreter is freed.
    busy = spin if sys.version_info >= (3, 11) else time.sleep
    for job in (busy, busy, time.sleep):
        threading.Thread(target=job, args=(1000,), daemon=True).start()
    hot_spot(0.3)


run_case(globals())
