"""client.py SITE "METHOD URL"...: makes these requests through the site's test client."""

import importlib
import sys

import profpython

send = importlib.import_module(sys.argv[1]).test_client()
with profpython.label("outer"):
    for request in sys.argv[2:]:
        send(*request.split())
