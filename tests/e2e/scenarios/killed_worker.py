"""A child that is killed, as by the out-of-memory killer, shortly after its work."""

import os
import signal
import subprocess
import sys
import time

from _truth import hot_spot

if sys.argv[1:]:
    hot_spot(0.4)
    time.sleep(0.005)
    os.kill(os.getpid(), signal.SIGKILL)
print(subprocess.call([sys.executable, __file__, "child"]))
