"""Works, then waits for a line. With an argument, it catches Ctrl-C and works on."""

import select
import sys

from _truth import burn


def before():
    burn(0.15)


def after():
    burn(0.15)


before()
try:
    print("waiting", flush=True)
    # A signal that came just before a blocking read would not end it.
    while not select.select([sys.stdin], [], [], 0.05)[0]:
        pass
except KeyboardInterrupt:
    if not sys.argv[1:]:
        raise
after()
