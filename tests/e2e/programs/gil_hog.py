"""Holds the GIL in C until stdin ends, while another thread wants it."""

import ctypes
import threading
import time

has_begun = threading.Event()


def starved():
    has_begun.set()
    while True:
        time.sleep(0.001)


threading.Thread(target=starved, daemon=True).start()
has_begun.wait()
print(flush=True)
ctypes.PyDLL(None).read(0, ctypes.create_string_buffer(1), 1)
