"""Starts programs that are not Python, and Python in every way."""

import multiprocessing
import os
import resource
import shlex
import subprocess
import sys
from pathlib import Path

from _cases import fork, run_case, spawn, wait
from _truth import spin

BRIEF = "awk 'BEGIN { for (i = 0; i < 100000; i++); }'"
LONG = "awk 'BEGIN { for (i = 0; i < 8000000; i++); }'"
LOOP = f"for i in $(seq 150); do {BRIEF}; done"
OWN_WORK = "i=0; while [ $i -lt 200000 ]; do i=$((i + 1)); done"
# Says that it runs, and ends once it has read a line.
HELD = "echo; read line"


def again(*arguments):
    return shlex.join([sys.executable, __file__, *arguments])


def shell(script):
    subprocess.run(["sh", "-c", script], check=True)  # The shell starts here.


def counted(case):
    """Runs a case, and prints the kernel's figure for the whole tree."""
    globals()[case]()
    usages = [resource.getrusage(who) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)]
    print(sum(usage.ru_utime + usage.ru_stime for usage in usages))


def brief_commands():
    for _ in range(150):
        subprocess.run(shlex.split(BRIEF), check=True)


def shell_loop():
    shell(LOOP)


def long_and_brief():
    shell(f"sleep 0.4 & ({LONG}; {LOOP}) & {LONG}; wait")


def parallel_make():
    recipes = f"all: $(shell seq 100)\n%:\n\t@{BRIEF}\n1:\n\t@{LONG}\n"
    subprocess.run(["make", "-j4", "-f", "-"], input=recipes, text=True, check=True)


def nested():
    shell(f"{again('shell_loop')}; {again('work')}; {LONG}")


def become_shell():
    work()
    os.execlp("sh", "sh", "-c", f"{LOOP}; exec {again('work')}")


def by_exec():
    wait(fork(become_shell))


def work():
    spin(0.06)


def hoard():
    """Leaves the kernel much to do after the last that a profiler can see."""
    data = b"x" * 300_000_000
    os._exit(len(data) % 2)


def only_python():
    for _ in range(3):
        wait(fork(hoard))
        wait(spawn("work"))


def held():
    print(flush=True)
    sys.stdin.readline()


def below_shell():
    shell(f"{again('held')}; :")


def shell_becomes_python():
    shell(f"{HELD}; exec {again('work')}")


def slow_start(script, wrapper=":"):
    """A shell stands in for a slow loader: it has Python's command line, and then becomes it."""
    python = shlex.quote(sys.executable)
    Path(script).write_text(f"''':'\n{OWN_WORK}; {HELD}; exec {python} {script}\n'''\n")
    subprocess.run(["bash", "-c", f"{wrapper}; exec -a {python} sh {script}"], check=True)


def slow_start_after_work(script):
    slow_start(script, f"{OWN_WORK}; {HELD}")


def python_becomes_shell():
    os.execlp("sh", "sh", "-c", HELD)


def by_system():
    os.system(":")
    os.system(f"{HELD}; :")  # The second call.


def pool(method):
    """The barrier keeps one worker from doing both tasks before the other has started."""
    context = multiprocessing.get_context(method)
    with context.Pool(2, context.Barrier(2).wait) as workers:  # The pool starts here.
        workers.map(spin, [0.2] * 2)


def bare_fork():
    if pid := os.fork():  # The fork is here.
        wait(pid)
    else:
        work()
        os._exit(0)


if __name__ == "__main__":
    run_case(globals())
