"""Each end-to-end test that takes the `work` fixture, which here compares seconds too."""

import importlib
import inspect
from pathlib import Path

from test_environments import home  # noqa: F401
from test_native import extension, with_extension  # noqa: F401

END_TO_END = Path(__file__).parents[1] / "e2e"


def takes_work(name, value):
    return name.startswith("test_") and "work" in inspect.signature(value).parameters


def find_tests():
    for path in sorted(END_TO_END.glob("test_*.py")):
        module = importlib.import_module(path.stem)
        for name, test in vars(module).items():
            if takes_work(name, test):
                marks = getattr(module, "pytestmark", [])
                for mark in marks if isinstance(marks, list) else [marks]:
                    test = mark(test)
                yield f"{path.stem}__{name.removeprefix('test_')}", test


globals().update(find_tests())
