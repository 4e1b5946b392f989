"""Programs that use signals."""

import ctypes
import os
import re
import signal
import subprocess
import threading
import time
from pathlib import Path

from _cases import run_case
from _truth import hot_spot, spin


def die_by(name):
    hot_spot(0.15)
    time.sleep(0.05)
    if name == "SIGSEGV":
        ctypes.string_at(8)
    if name != "SIGKILL":
        signal.signal(signal.Signals[name], signal.SIG_DFL)
    os.kill(os.getpid(), signal.Signals[name])
    time.sleep(60)


def crash_after_putting_the_handler_back():
    """As a library does that guards a probe, here with a function that has no hook."""
    set_handler = ctypes.CDLL(None).bsd_signal
    set_handler.restype = ctypes.c_void_p
    previous = set_handler(signal.SIGSEGV, ctypes.c_void_p(signal.SIG_IGN))
    set_handler(signal.SIGSEGV, ctypes.c_void_p(previous))
    ctypes.string_at(8)


def read_until_signalled():
    signal.signal(signal.SIGWINCH, signal.default_int_handler)
    read_end, _ = os.pipe()
    print(hex(read_end), flush=True)
    try:
        os.read(read_end, 12345)
    except KeyboardInterrupt:
        print("interrupted")


def handle_sigurg():
    received = []
    spin(0.03)
    print(signal.signal(signal.SIGURG, lambda number, frame: received.append(number)))
    hot_spot(0.3)
    print("before its own:", received)
    os.kill(os.getpid(), signal.SIGURG)
    spin(0.01)
    print("after its own:", received)


def handle_sigurg_natively():
    """The handler is _exit, so one stray signal shows in the status."""
    libc = ctypes.CDLL(None)
    spin(0.03)
    print(libc.signal(signal.SIGURG, libc._exit))
    hot_spot(0.3)


def reset_sigurg():
    spin(0.03)
    signal.signal(signal.SIGURG, signal.SIG_IGN)
    hot_spot(0.15)
    print(signal.signal(signal.SIGURG, signal.SIG_DFL))
    hot_spot(0.15)


def block_everything():
    everything = signal.valid_signals()
    spin(0.03)
    print(signal.pthread_sigmask(signal.SIG_BLOCK, everything))
    hot_spot(0.3)
    print(signal.sigpending(), signal.sigtimedwait(everything, 0))
    os.kill(os.getpid(), signal.SIGURG)
    spin(0.03)
    print(signal.sigpending(), signal.sigwait(everything), signal.sigpending())


def block_everything_before_a_thread():
    def job():
        hot_spot(0.3)
        print(signal.sigpending(), signal.sigtimedwait(signal.valid_signals(), 0))

    signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
    threading.Thread(target=job).start()


def wait_natively():
    """Neither call is restarted after a handler, whatever its flags."""
    libc = ctypes.CDLL(None)
    busy = threading.Thread(target=spin, args=(0.15,))
    busy.start()
    results = set()
    for _ in range(150):
        spin(0.001)
        results |= {libc.poll(None, 0, 1), libc.usleep(200)}
    busy.join()
    print(results)


def miss_the_ticks():
    """Stops the timer that counts ticks, as a stalled core does. A sample would start it again."""
    libc = ctypes.CDLL(None)
    listing = Path("/proc/self/timers").read_text()
    timers = re.findall(r"ID: (\d+)\n.*\n.*\nClockID: (-?\d+)", listing)
    (timer,) = [ctypes.c_void_p(int(number)) for number, clock in timers if int(clock) % 4 == 0]
    never, left = (ctypes.c_long * 4)(), (ctypes.c_long * 4)()
    libc.timer_settime(timer, 0, never, None)
    spin(0.2)
    print(libc.timer_gettime(timer, left), any(left))


def show_inheritance():
    spin(0.03)
    print(signal.getsignal(signal.SIGURG), signal.getsignal(signal.SIGCHLD), flush=True)
    show = ["grep", "-E", "^Sig(Blk|Ign)", "/proc/self/status"]
    subprocess.run(show)
    os.execvp("grep", show)


def write_to_closed_pipe(disposition):
    signal.signal(signal.SIGPIPE, getattr(signal, disposition))
    while True:
        print("more", flush=True)


run_case(globals())
