"""Functions that differ only in name are run and freed in turn, so code addresses repeat.

The last one does the work, and must not be reported under an earlier name.
"""

import types

from _truth import piece_s, record, spin


def template(seconds):
    return spin(seconds)


def make(name):
    fields = [field for field in ("co_name", "co_qualname") if hasattr(template.__code__, field)]
    return template.__code__.replace(**dict.fromkeys(fields, name))


addresses = set()
for turn in range(30):
    code = make(f"decoy_{turn}")
    addresses.add(id(code))
    types.FunctionType(code, globals())(0.005)
    del code

misses = []
code = make("latecomer")
while id(code) not in addresses and len(misses) < 5000:
    misses.append(code)
    code = make("latecomer")
record("latecomer", types.FunctionType(code, globals())(piece_s(0.2)))
print("finished in", code.co_name)
