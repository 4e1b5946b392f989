"""Finds the package where no installer has put it on the path, as in another environment.

This file is frozen into the runtime under two names, and runs only if one of them is imported. It
then puts the real module in its own place. The second name is a plugin that every pytest loads,
which stands in for the entry point that an installer would have registered.
"""

import _imp
import os
import sys
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import module_from_spec

PACKAGE = "profpython"


def find_package() -> ModuleSpec | None:
    installed = PathFinder.find_spec(PACKAGE)
    if installed is not None and installed.origin is not None:  # Not just a folder of that name.
        return installed
    try:
        runtime = _imp.create_builtin(ModuleSpec("_profpython", None))
        _imp.exec_builtin(runtime)
    except ImportError:
        return None
    return PathFinder.find_spec(PACKAGE, [os.path.join(runtime.private_folder, "site-packages")])


def replace_this_module(name: str) -> None:
    parent = name.rpartition(".")[0]
    spec = PathFinder.find_spec(name, sys.modules[parent].__path__) if parent else find_package()
    if spec is None or spec.loader is None:
        raise ModuleNotFoundError(f"No module named {name!r}", name=name)
    module = sys.modules[name] = module_from_spec(spec)
    spec.loader.exec_module(module)
    if parent and (package := find_package()) is not None and package.submodule_search_locations:
        vars(module).setdefault("pytest_plugins", [f"{PACKAGE}.pytest_plugin"])


replace_this_module(__name__)
