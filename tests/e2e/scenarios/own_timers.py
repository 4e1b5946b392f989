"""The program owns all three interval timers and their signals, which must start unused.

A native poll() that does not retry must not be interrupted.
"""

import ctypes
import signal

from _truth import hot_spot, spin

TIMERS = {
    signal.ITIMER_REAL: signal.SIGALRM,
    signal.ITIMER_VIRTUAL: signal.SIGVTALRM,
    signal.ITIMER_PROF: signal.SIGPROF,
}

print("native poll:", ctypes.CDLL(None).poll(None, 0, 200))
fired = []
for timer, number in TIMERS.items():
    previous = signal.signal(number, lambda n, frame: fired.append(signal.Signals(n).name))
    print(number.name, previous == signal.SIG_DFL, signal.setitimer(timer, 0.02))
hot_spot()
while any(signal.getitimer(timer)[0] for timer in TIMERS):
    spin(0.01)
print("fired once each:", sorted(fired))
