"""Programs that list, close and reuse descriptors."""

import os
import sys

from _cases import fork, run_case, spawn, wait
from _truth import hot_spot, spin


def create(name):
    return os.open(name, os.O_WRONLY | os.O_CREAT | os.O_TRUNC)


def show():
    spin(0.03)
    print(sorted(os.listdir("/proc/self/fd")))


def show_everywhere():
    show()
    wait(fork(show))
    wait(spawn("show"))
    show()


def open_three_files():
    for name in ("first", "second", "third"):
        file = create(name)
        os.write(file, b"descriptor %d" % file)
    hot_spot()


def reuse_standard():
    os.closerange(0, 3)
    open_three_files()


def redirect_stderr():
    os.dup2(create("log"), 2)
    os.write(2, b"the program's own")
    hot_spot(0.05)


def reuse_all():
    """One by one, for sandboxes that forbid close_range."""
    spin(0.03)
    numbers = [int(name) for name in os.listdir("/proc/self/fd")]
    file = create("scratch")
    for number in {*numbers, *range(3, 40)} - {0, 1, 2, file}:
        os.dup2(file, number)
    hot_spot(0.3)
    print(wait(fork(os.fstat, max(numbers))), os.fstat(file).st_size)


def close_and_wait(number):
    spin(0.03)
    os.close(int(number))
    sys.stdin.read()


def close_in_forked_child():
    def child():
        os.close(release)
        spin(0.03)
        os.close(write_end)
        os.read(held, 1)

    (read_end, write_end), (held, release) = os.pipe(), os.pipe()
    pid = fork(child)
    os.close(write_end)
    print(os.read(read_end, 1))
    os.close(release)
    print(wait(pid))


run_case(globals())
