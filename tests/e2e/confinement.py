"""Command prefixes that change a process's surroundings and then execute the rest, for `under=`.

Those that the machine may refuse skip the test.
"""

import functools
import itertools
import os
import platform
import shlex
import subprocess

import pytest
from harness import STOCK, program

NOBODY = 65534
_unused_users = itertools.count(100_000_000 + 100 * os.getpid())

needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="needs root")


@functools.cache
def _is_allowed(*prefix):
    try:
        return subprocess.run([*prefix, "true"], capture_output=True, check=False).returncode == 0
    except FileNotFoundError:
        return False


def _if_allowed(*prefix):
    if not _is_allowed(*prefix):
        pytest.skip(f"this machine does not allow: {shlex.join(prefix)}")
    return list(prefix)


def _unshare(*options):
    return _if_allowed("unshare", *([] if os.geteuid() == 0 else ["--map-root-user"]), *options)


def after_shell(commands):
    return ["sh", "-ec", f'{commands}; exec "$@"', "sh"]


def with_empty_disk_at(folder, size="64k"):
    """In a mount namespace of its own, so that no other process sees it."""
    mount = f"mount -t tmpfs -o size={size} none {shlex.quote(str(folder))}"
    return [*_unshare("--mount"), *after_shell(mount)]


def as_pid_1():
    return _unshare("--pid", "--fork", "--kill-child", "--mount-proc")


def as_pid_1_without_own_proc():
    return _unshare("--pid", "--fork", "--kill-child")


def in_gvisor(runner):
    """As PID 1, in `runner.folder`, with the machine's files and no network."""
    if runner.build.is_sanitized or os.geteuid() != 0:
        pytest.skip("gVisor needs root, and has no room for ASan's address space")
    sandbox = ["runsc", f"--root={runner.base}/runsc", "--network=none", "--ignore-cgroups"]
    return _if_allowed(*sandbox, "do", "-force-overlay=false", f"-cwd={runner.folder}")


def as_subreaper():
    return [STOCK, "-IS", program("confine"), "subreaper"]


def as_nobody(user=NOBODY):
    """Root's right to files is kept, since the interpreter and the build may lie in its home."""
    return _if_allowed(
        "setpriv",
        f"--reuid={user}",
        f"--regid={NOBODY}",
        "--clear-groups",
        "--securebits=+no_setuid_fixup",
        "--inh-caps=+dac_override",
        "--ambient-caps=+dac_override",
    )


def with_task_limit(count):
    """The limit counts all of a user's processes and threads, so this takes a user who has none."""
    return [*as_nobody(next(_unused_users)), *with_limit("NPROC", count)]


def with_limit(name, value):
    return [STOCK, "-IS", program("confine"), f"limit:{name}:{value}"]


def with_seccomp(action, calls):
    """`action` is "errno" or "kill"."""
    if platform.machine() not in ("x86_64", "aarch64"):
        pytest.skip("the system call numbers of this machine are not listed")
    return [STOCK, "-IS", program("confine"), f"seccomp:{action}:{':'.join(calls)}"]
