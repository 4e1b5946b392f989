"""Prints finder.py as the bytes of a C array, compiled and marshalled."""

import marshal
from pathlib import Path

source = Path(__file__).with_name("finder.py").read_bytes()
code = compile(source, "<frozen profpython>", "exec", optimize=2)
print(", ".join(map(str, marshal.dumps(code))), end="")
