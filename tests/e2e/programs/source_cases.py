"""Code whose file is not simply what was compiled."""

import importlib
import sys
import zipfile
from pathlib import Path

CODE = "from _truth import burn\ndef work():\n    burn({0})  # {1}\n"
PATH = Path("plug.py").absolute()


def edited():
    PATH.write_text(CODE.format(0.2, "ran"))
    plug = importlib.import_module("plug")
    PATH.write_text(CODE.format(0.2, "never ran"))
    plug.work()


def reloaded():
    PATH.write_text(CODE.format(0.2, "ran"))
    plug = importlib.import_module("plug")
    plug.work()
    print(flush=True)
    sys.stdin.readline()
    PATH.write_text(CODE.format("abs(0.2)", "ran again"))
    importlib.reload(plug).work()


def zipped():
    with zipfile.ZipFile("code.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("plug.py", CODE.format(0.2, "ran"))
    sys.path.insert(0, "code.zip")
    importlib.import_module("plug").work()


def generated():
    names = {}
    exec(compile(CODE.format(0.2, "ran"), __file__, "exec"), names)
    names["work"]()


sys.path.insert(0, str(PATH.parent))
globals()[sys.argv[1]]()
