"""For programs that hold several cases, a function each."""

import os
import sys


def run_case(namespace):
    """Calls the function that the first argument names, with the other arguments."""
    namespace[sys.argv[1]](*sys.argv[2:])


def fork(function, *arguments):
    """Calls the function in a forked child, and returns the child's pid."""
    sys.stdout.flush()
    if pid := os.fork():
        return pid
    try:
        function(*arguments)
    except BaseException:
        sys.excepthook(*sys.exc_info())
        os._exit(1)
    sys.stdout.flush()
    os._exit(0)


def spawn(*arguments):
    """Runs this same program again, and returns the child's pid."""
    sys.stdout.flush()
    return os.posix_spawn(sys.executable, [sys.executable, sys.argv[0], *arguments], os.environ)


def wait(pid):
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
