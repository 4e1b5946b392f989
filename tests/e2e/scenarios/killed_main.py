"""The root is killed. Its caller sees the signal, and the profile is there."""

import os
import signal

from _truth import hot_spot

hot_spot(0.4)
os.kill(os.getpid(), signal.SIGKILL)
