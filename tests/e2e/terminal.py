"""Runs a command on a pseudo-terminal, as its controlling one."""

import os
import select
import termios
import time

from confinement import after_shell
from harness import TIMEOUT_S

CTRL_C, CTRL_D, CTRL_Z = "\x03", "\x04", "\x1a"


class Terminal:
    def __init__(self, runner, command):
        self._master, self._slave = os.openpty()
        self._unread = ""
        attach = after_shell(f"exec <>{os.ttyname(self._slave)} >&0 2>&0")
        environment = {"TERM": "xterm", "HOME": runner.base, "COLUMNS": 100, "LINES": 40}
        self._process = runner.start([*attach, *command], env=environment)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        os.close(self._master)
        os.close(self._slave)

    def echoes(self):
        return termios.tcgetattr(self._slave)[3] & termios.ECHO

    def type(self, keys):
        os.write(self._master, keys.encode())

    def _read(self, timeout_s):
        is_ready = select.select([self._master], [], [], timeout_s)[0]
        if is_ready:
            self._unread += os.read(self._master, 1 << 16).decode(errors="replace")
        return is_ready

    def expect(self, text):
        """Reads up to the end of `text`."""
        deadline = time.monotonic() + TIMEOUT_S
        while text not in self._unread:
            has_ended = self._process.poll() is not None
            is_hopeless = (not self._read(0.1) and has_ended) or time.monotonic() > deadline
            assert not is_hopeless, f"{text!r} never came after {self._unread!r}"
        self._unread = self._unread.partition(text)[2]

    def finish(self):
        """The exit status, and the output that has not been read."""
        deadline = time.monotonic() + TIMEOUT_S
        while self._process.poll() is None:
            assert time.monotonic() < deadline, f"the command hangs after {self._unread!r}"
            self._read(0.02)
        while self._read(0):
            pass
        return self._process.returncode, self._unread
