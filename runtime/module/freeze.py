"""Prints the module on standard input as the bytes of a C array, compiled and marshalled."""

import marshal
import sys

code = compile(sys.stdin.read(), "<frozen profpython>", "exec", optimize=2)
print(", ".join(map(str, marshal.dumps(code))), end="")
