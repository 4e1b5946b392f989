"""Works before a request is routed, on a thread that has almost used up its stack. The path takes
the search for its route to its greatest depth."""

import threading
from pathlib import Path

import django_site
from django.test import Client
from django.urls import re_path
from pieces import work

FREE_BYTES = 12 << 10


def free_bytes():
    pointer = int(Path("/proc/thread-self/syscall").read_text().split()[-2], 16)
    starts = [
        int(row.split("-")[0], 16) for row in Path("/proc/self/maps").read_text().splitlines()
    ]
    return pointer - max(start for start in starts if start <= pointer)


def work_at_end_of_stack(phase, case):
    if free_bytes() > FREE_BYTES:
        next(map(work_at_end_of_stack, [phase], [case]))  # A call through C takes machine stack.
    else:
        work(phase, case)


def request():
    print(Client().get("/" + "a/" * 30 + "?case=0").status_code)


django_site.urlpatterns.append(re_path(r"^(\w+/)*$", lambda *_: django_site.HttpResponse()))
request()  # Imports need more stack.
django_site.work = work_at_end_of_stack
threading.stack_size(64 << 10)
threading.Thread(target=request).start()
