"""Builds the libraries in extensions/ for the interpreter that runs the tests."""

import subprocess
import sysconfig
from pathlib import Path

SOURCES = Path(__file__).parent / "extensions"
# As wheels are built, except that a call at the end of a function keeps its frame.
FLAGS = ["-O2", "-shared", "-fPIC", "-fomit-frame-pointer", "-fno-optimize-sibling-calls"]


def build_unruly(folder):
    include = f"-I{sysconfig.get_path('include')}"
    commands = [["g++", include, "-fopenmp", SOURCES / "unruly.cc", "-o", "unruly.so"]]
    for name in ("first", "other"):
        options = [
            "-fno-asynchronous-unwind-tables",
            "-fno-stack-clash-protection",
            "-Wl,--build-id",
        ]
        source = [f"-DWORK_NAME={name}_work", SOURCES / "plugin.c"]
        commands.append(["gcc", *options, *source, "-o", f"lib{name}.so"])
    for command in commands:
        subprocess.run([*command, *FLAGS], cwd=folder, check=True)
    return folder


def build_library(folder, name):
    library = folder / f"lib{name}.so"
    source = ["-D_GNU_SOURCE", "-pthread", SOURCES / f"{name}.c"]
    subprocess.run(["gcc", *source, "-o", library, *FLAGS], check=True)
    return library
