"""A child starts its work once its parent is gone, so the parent must not wait for it."""

import os
import sys
import time

from _truth import hot_spot

if sys.argv[1:]:
    parent, deadline = int(sys.argv[1]), time.monotonic() + 60
    while os.getppid() == parent and time.monotonic() < deadline:
        time.sleep(0.01)
    print("parent left first:", os.getppid() != parent)
    hot_spot()
else:
    print("parent leaving", flush=True)
    os.posix_spawn(sys.executable, [sys.executable, __file__, str(os.getpid())], os.environ)
