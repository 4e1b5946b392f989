"""Describes the interpreter that runs it, as NAME=value lines for PythonInterpreter.cmake."""

import os
import platform
import sys
import sysconfig
from pathlib import Path

VERSION = f"{sys.version_info.major}.{sys.version_info.minor}"
ABI = VERSION + ("t" if sysconfig.get_config_var("Py_GIL_DISABLED") else "")
FILE_VERSION = VERSION + getattr(sys, "abiflags", "")


def base_interpreter() -> Path:
    """The real file of the interpreter behind any venv."""
    base = Path(getattr(sys, "_base_executable", sys.executable)).resolve()
    is_copy = (base.parent.parent / "pyvenv.cfg").exists()
    if base == Path(sys.executable).resolve() and not is_copy:
        return base
    # For a venv of copies, CPython names either the copy or whichever version is `python` in the
    # venv's home. Only the versioned name is certain.
    for folder in (Path(sys.base_exec_prefix, "bin"), base.parent):
        versioned = folder / f"python{FILE_VERSION}"
        if versioned.is_file():
            return versioned.resolve()
    return base


def loaded_libpython() -> Path | None:
    """The shared libpython that this process runs on. Py_ENABLE_SHARED is wrong on conda."""
    for mapping in Path("/proc/self/maps").read_bytes().splitlines():
        path = Path(os.fsdecode(mapping.split(maxsplit=5)[-1]))
        if path.name.startswith(f"libpython{FILE_VERSION}.so"):
            return path
    return None


def installed_libpython() -> Path | None:
    """The shared libpython of this installation, under the name that the loader asks for."""
    prefix = Path(sys.base_exec_prefix)
    folders = [
        prefix / sys.platlibdir / (sysconfig.get_config_var("MULTIARCH") or ""),
        prefix / sys.platlibdir,
        Path(sysconfig.get_config_var("LIBDIR") or prefix),
    ]
    for folder in folders:
        for suffix in (".so.1.0", ".so"):
            library = folder / f"libpython{FILE_VERSION}{suffix}"
            if library.is_file():
                return library
    return None


def system_facts() -> dict[str, object]:
    if os.name == "nt":
        return {"BASE_EXECUTABLE": Path(sys.base_exec_prefix, "python.exe")}
    loaded = loaded_libpython()
    return {
        "BASE_EXECUTABLE": base_interpreter(),
        "LIBRARY": loaded or installed_libpython() or "",
        "RUNS_ON_LIBRARY": loaded is not None,
    }


def main() -> None:
    facts = {
        "EXECUTABLE": os.path.abspath(sys.executable),
        "VERSION": platform.python_version(),
        "ABI": ABI,
        **system_facts(),
    }
    for name, value in facts.items():
        # A backslash would begin an escape, both in CMake and in C.
        sys.stdout.buffer.write(os.fsencode(f"{name}={value}\n".replace(os.sep, "/")))


if __name__ == "__main__":
    main()
