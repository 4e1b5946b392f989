"""What a program can see of itself is the same as under python, the fork warning included."""

import os
import signal
import sys
import threading
import warnings

from _truth import hot_spot

warnings.simplefilter("always")
hot_spot()
print(sys.flags, sys.prefix, sys.base_prefix, sys.path, sorted(sys.modules), sep="\n")
print(sys.getprofile(), sys.gettrace(), threading.active_count())
print([signal.getsignal(number) for number in sorted(signal.valid_signals())])
print(signal.pthread_sigmask(signal.SIG_BLOCK, []), os.open(os.devnull, os.O_RDONLY))
if os.fork() == 0:
    os._exit(7)
print(os.waitstatus_to_exitcode(os.wait()[1]))
try:
    os.waitpid(-1, os.WNOHANG)
except ChildProcessError:
    print("no other children")
