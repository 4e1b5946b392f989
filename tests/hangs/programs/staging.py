"""Runs the case that the command line names, as `PROGRAM CASE [busy]`.

With `busy`, a thread and a process that have nothing to do with the case run beside it.
"""

import multiprocessing
import sys
import threading
import time


def heartbeat():
    while True:
        time.sleep(0.05)


def start_thread(target, *arguments, name=None):
    thread = threading.Thread(target=target, args=arguments, name=name, daemon=True)
    thread.start()
    return thread


def start_process(target, *arguments, method=None):
    process = multiprocessing.get_context(method).Process(target=target, args=arguments)
    process.daemon = True
    process.start()
    return process


def run(cases):
    if sys.argv[2:] == ["busy"]:
        start_process(heartbeat, method="fork")
        start_thread(heartbeat, name="heartbeat")
    cases[sys.argv[1]]()
