"""Works, then prints what tells one interpreter and environment from another."""

import os
import sys

from _truth import hot_spot

hot_spot(0.1)
print(sys.executable, sys.prefix, os.environ.get("LD_PRELOAD"))
print(sorted(name for name in os.environ if name != "PROFPYTHON_RUN"))
