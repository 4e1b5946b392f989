"""Works, waits for stdin to close, then works on with new code and new children.

Prints the children's statuses, and the kibibytes by which its memory grew in the second act.
"""

import resource
import sys
import time

from _cases import fork, spawn, wait
from _truth import burn, spin
from code_churn import churn


def first_act():
    burn(0.2)


def peak_kib():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


if sys.argv[1:]:
    sys.exit()
first_act()
time.sleep(0.1)
print("interval", flush=True)
sys.stdin.read()
before_kib = peak_kib()
churn(0.6, padding="x" * 3000)
print(wait(fork(spin, 0.02)), wait(spawn("child")), peak_kib() - before_kib)
