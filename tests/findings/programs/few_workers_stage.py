"""The middle of three stages is five times as slow. Cure: enough threads in it to keep up."""

import time
from queue import Queue
from threading import Thread

from common import CURED

downloaded, resized, saved = Queue(), Queue(), []


def download():
    for image in range(40):
        time.sleep(0.012)
        downloaded.put(image)


def resize():
    while True:
        image = downloaded.get()
        time.sleep(0.06)  # planted: few_workers
        resized.put(image)


def save():
    for _ in range(40):
        saved.append(resized.get())
        time.sleep(0.012)


Thread(target=download).start()
for _ in range(6 if CURED else 1):
    Thread(target=resize, daemon=True).start()  # planted: few_workers
saver = Thread(target=save)
saver.start()
saver.join()
print("RESULT", sum(saved))
