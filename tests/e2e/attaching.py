"""Attaches profpython to a program that the test has started."""

from harness import STOCK, wait_until


def start_target(runner, *arguments, python=(STOCK,), **settings):
    """Starts a program that prints a line once it is ready."""
    target = runner.start([*python, *arguments], **settings)
    target.read_line()
    return target


def attach(runner, pid, *options, quiet=True, under=()):
    """Returns the running profpython once it has read a Python's stack."""
    leader = runner.start([*under, *runner.command(f"--prof-attach={pid}", *options, quiet=quiet)])

    def has_stack():
        assert leader.poll() is None, leader.finish().stderr
        return runner.profile.exists() and runner.report().get("lines")

    wait_until(has_stack, "the first sample")
    return leader


def record_attached(runner, *arguments, options=(), **settings):
    """For a program that works once its stdin is closed. Returns the report of its whole run."""
    target = start_target(runner, *arguments, **settings)
    leader = attach(runner, target.pid, *options)
    target.finish().succeeded()
    assert leader.finish() == (0, "", "")
    return runner.report()
