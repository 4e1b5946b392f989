"""Imported while the interpreter starts, as sitecustomize or from a .pth file."""

import sys

from _truth import hot_spot

print(sys.executable)
hot_spot()
