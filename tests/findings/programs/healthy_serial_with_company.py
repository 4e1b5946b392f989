"""A heartbeat and a logger beside a serial program are no workers."""

import logging.handlers
import queue
import threading

from common import crunch


def beat():
    while not finished.wait(0.05):
        logging.warning("alive")


records, finished = queue.Queue(), threading.Event()
logging.root.addHandler(logging.handlers.QueueHandler(records))
listener = logging.handlers.QueueListener(records, logging.NullHandler())
listener.start()
threading.Thread(target=beat).start()
print("RESULT", crunch(1600))
finished.set()
listener.stop()
