"""The root leaves through os._exit straight after its work. No exit handler may run."""

import atexit
import os

from _truth import hot_spot

atexit.register(print, "exit handlers must not run")
print("leaving with status 7", flush=True)
hot_spot()
os._exit(7)
