"""Works in three functions, and prints the year that each saw. It times itself by getrusage, which
libfaketime leaves alone. An argument is the time to fake while `during` runs."""

import os
import resource
import sys
import time

from _truth import record


def used_s():
    return sum(resource.getrusage(resource.RUSAGE_THREAD)[:2])


def work():
    end = used_s() + 0.1
    while used_s() < end:
        sum(range(5000))
    print(time.gmtime().tm_year)


def before():
    work()


def during():
    work()


def after():
    work()


before()
if sys.argv[1:]:
    os.environ["FAKETIME"] = sys.argv[1]
during()
if sys.argv[1:]:
    os.environ["FAKETIME"] = "+0"
after()
record("all", used_s())
