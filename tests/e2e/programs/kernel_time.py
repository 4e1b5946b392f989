"""Work in Python, in native code, in the kernel and in threads. Prints the kernel's count."""

import os
import threading
import time

from _truth import spin

threads = [threading.Thread(target=spin, args=(0.2,)) for _ in range(2)]
for thread in threads:
    thread.start()
sum(range(5_000_000))
os.urandom(20 << 20)
spin(0.3)
for thread in threads:
    thread.join()
print(time.process_time(), flush=True)
os._exit(0)
