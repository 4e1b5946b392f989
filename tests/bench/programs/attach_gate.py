"""Runs a script once a profiler has had time to attach. Usage: attach_gate.py SCRIPT SCALE

Writes the script's wall time and this thread's CPU time to times.json.
"""

import json
import runpy
import sys
import time
from pathlib import Path

ATTACH_S = 0.5

if __name__ == "__main__":
    del sys.argv[0]
    time.sleep(ATTACH_S)
    start_s, start_cpu_s = time.perf_counter(), time.thread_time()
    runpy.run_path(sys.argv[0], run_name="__main__")
    times = [time.perf_counter() - start_s, time.thread_time() - start_cpu_s]
    Path("times.json").write_text(json.dumps(times))
