"""Each process prints its name and pid.

root forks `forked`, which spawns `spawned`, which executes `replaced`.
root also starts `behind_shell` through a shell.
"""

import os
import subprocess
import sys

from _cases import fork, run_case, spawn, wait


def announce():
    print(sys._getframe(1).f_code.co_name, os.getpid(), flush=True)


def root():
    announce()
    wait(fork(forked))
    subprocess.run(["sh", "-c", '"$@"; :', "sh", sys.executable, __file__, "behind_shell"])


def forked():
    announce()
    wait(spawn("spawned"))


def spawned():
    announce()
    os.execv(sys.executable, [sys.executable, __file__, "replaced"])


def replaced():
    announce()


def behind_shell():
    announce()


run_case(globals())
