"""Prints sys.prefix, and that of children whose environments point elsewhere or nowhere."""

import os
import subprocess
import sys

from _truth import emptied_environment

print(sys.prefix, flush=True)
without_venv = {name: value for name, value in os.environ.items() if name != "VIRTUAL_ENV"}
for environment in (
    {**os.environ, "VIRTUAL_ENV": sys.argv[1]},
    without_venv,
    emptied_environment(),
):
    subprocess.run(
        [sys.executable, "-c", "import sys; print(sys.prefix)"], env=environment, check=True
    )
