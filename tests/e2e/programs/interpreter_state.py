"""Prints what the interpreter's start-up decided, one fact a line."""

import sys

print("modules", sorted(sys.modules))

import locale  # noqa: E402
import sysconfig  # noqa: E402

ATTRIBUTES = """
    argv flags warnoptions _xoptions dont_write_bytecode pycache_prefix version platlibdir path
    prefix exec_prefix base_prefix base_exec_prefix _base_executable
"""
for name in ATTRIBUTES.split():
    print(name, ascii(getattr(sys, name)))
print("orig_argv", ascii(sys.orig_argv[1:]))
print("main", __name__, sorted(globals()), __debug__, __doc__ is None)
print("caller", sys._getframe().f_back and sys._getframe().f_back.f_code.co_name)
print("importers", [getattr(finder, "__name__", None) for finder in sys.meta_path])
print("encodings", sys.getfilesystemencoding(), locale.getpreferredencoding(False))
print("locale", locale.setlocale(locale.LC_ALL))
print("paths", sysconfig.get_paths())
for stream in (sys.stdin, sys.stdout, sys.stderr):
    print(stream.name, stream.encoding, stream.errors, stream.line_buffering, stream.write_through)
