"""Has made-up secrets in its source, in a label and in the command lines of its children."""

import subprocess
import time

import profpython

DB_PASSWORD = "SECRET-3"
HEADERS = {"Authorization": "Bearer SECRET-4"}
API_KEY = """
SECRET-5
"""
tokens = iter("ab")
token = next(tokens)

subprocess.run(["sh", "-c", "sleep .5; true", "postgres://app:SECRET-6@localhost/shop"], check=True)
subprocess.run("PGPASSWORD=SECRET-7 sleep .5; true", shell=True, check=True)
with profpython.label("redis://:SECRET-8@cache"):
    end = time.thread_time() + 0.2
    while time.thread_time() < end:
        sum(range(5000))
