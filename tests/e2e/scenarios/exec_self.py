"""A program changes folder and replaces itself, so one pid holds two programs in turn.

The second does the work, and ends by an uncaught KeyboardInterrupt.
"""

import os
import sys

from _truth import hot_spot

if not sys.argv[1:]:
    script = os.path.abspath(__file__)
    print("first image", flush=True)
    os.chdir("/")
    os.execv(sys.executable, [sys.executable, script, str(os.getpid())])
print("second image, same pid:", sys.argv[1] == str(os.getpid()), "in", os.getcwd())
hot_spot()
sys.tracebacklimit = 0
raise KeyboardInterrupt
