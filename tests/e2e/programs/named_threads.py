"""Threads that get their names in different ways. Each goes on until stdin is closed."""

import ctypes
import sys
import threading
import time

done = threading.Event()


def work(new_name=None):
    time.sleep(0.1)
    if new_name:
        threading.current_thread().name = new_name
    while not done.wait(0.01):
        pass


threading.current_thread().name = "conductor"
threading.Thread(
    target=work, name="l\N{LATIN SMALL LETTER E WITH ACUTE}cteur of a long name"
).start()
threading.Thread(target=work, name="before", args=["after"]).start()

libc = ctypes.CDLL(None)
native = ctypes.c_ulong()
libc.pthread_create(ctypes.byref(native), None, libc.pause, None)
libc.pthread_setname_np(native, b"native (1)")

print("started", flush=True)
sys.stdin.read()
done.set()
