"""A grandchild started in isolated mode, in another folder, with an emptied environment."""

import os
import subprocess
import sys

HERE = os.path.dirname(os.path.abspath(__file__))
sys.path.insert(0, HERE)
from _truth import emptied_environment, hot_spot  # noqa: E402

depth = int(sys.argv[1]) if sys.argv[1:] else 0
if depth:
    hot_spot()
if depth < 2:
    child = subprocess.run(
        [sys.executable, "-I", os.path.abspath(__file__), str(depth + 1)],
        env=emptied_environment(),
        cwd=HERE,
        capture_output=True,
        check=False,
    )
    print(depth, child.returncode, child.stdout, child.stderr)
