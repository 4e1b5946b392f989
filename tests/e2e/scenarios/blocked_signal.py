"""Signals blocked in the program's only thread stay pending until sigwait takes them.

A hidden thread that leaves them unblocked would get the process killed.
"""

import os
import signal

from _truth import hot_spot

wanted = {signal.SIGHUP, signal.SIGUSR1, signal.SIGTERM}
print("blocked at start:", wanted & signal.pthread_sigmask(signal.SIG_BLOCK, wanted), flush=True)
for number in sorted(wanted):
    os.kill(os.getpid(), number)
hot_spot()
print("pending:", sorted(number.name for number in signal.sigpending()))
print("taken:", sorted(signal.sigwait(wanted).name for _ in wanted))
