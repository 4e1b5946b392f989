"""Waits in a thread for each kind of target, until its stdin is closed."""

import multiprocessing
import os
import queue
import subprocess
import sys
import threading
import time


def take_twice(lock):
    lock.acquire()
    lock.acquire()


def start(name, function, *arguments):
    thread = threading.Thread(target=function, args=arguments, name=name, daemon=True)
    thread.start()
    return thread


child = subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE)
reader, writer = multiprocessing.Pipe()
sleeper = start("sleep", time.sleep, 1000)
start("thread", sleeper.join)
start("lock", take_twice, threading.Lock())
start("lock", take_twice, multiprocessing.Lock())
start("semaphore", multiprocessing.Semaphore(0).acquire)
start("event", threading.Event().wait)
start("queue", queue.Queue().get)
start("pipe", reader.recv)
start("child", child.wait)
print("waiting", flush=True)
sys.stdin.read()
child.kill()
os._exit(0)
