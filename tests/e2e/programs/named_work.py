"""After a line of input, it and a child work in a function named by the argument."""

import sys

from _cases import spawn, wait
from _truth import spin

name = sys.argv[1]
if not sys.argv[2:]:
    print("started", flush=True)
    sys.stdin.readline()
    wait(spawn(name, "child"))
exec(f"def {name}():\n    spin(0.08)\n{name}()", {"spin": spin})
