"""An interpreter whose structures are not as expected runs its program unharmed."""

import subprocess
import sys

import pytest
from extension_builder import FLAGS, SOURCES


@pytest.mark.skipif(sys.version_info < (3, 13), reason="older versions publish no offsets")
@pytest.mark.parametrize("distance", [8, 4000])
@pytest.mark.short
def test_wrong_offsets_give_one_warning(runner, distance):
    if runner.build.is_sanitized:
        pytest.skip("ASan's library must be loaded first")
    library = runner.base / "libmoved_fields.so"
    subprocess.run(["gcc", SOURCES / "moved_fields.c", "-o", library, *FLAGS], check=True)
    variables = {"LD_PRELOAD": library, "MOVED_BY": distance}
    outcome = runner.profiled("-c", "print('ran'); raise SystemExit(3)", env=variables)
    assert (outcome.status, outcome.stdout) == (3, "ran\n")
    (line,) = outcome.stderr.splitlines()
    assert "differs from those that profpython knows" in line
