"""Where the libraries for --prof-native are missing."""

import sys
from pathlib import Path

SOURCE = Path(__file__).parents[2]


def configure(runner, *options):
    # No program links with this, whatever the machine has installed.
    missing = f"-DLIBIBERTY_LIBRARY={runner.folder / 'libiberty.a'}"
    python = f"-DPython3_EXECUTABLE={sys.executable}"
    return runner.run(["cmake", "-S", SOURCE, "-B", "build", python, missing, *options])


def test_configuring_goes_on_unless_the_option_was_asked_for(runner):
    outcome = configure(runner).succeeded()
    assert "--prof-native will be refused: profpython was built without elfutils" in outcome.stdout
    outcome = configure(runner, "-DPROFPYTHON_NATIVE=ON")
    assert outcome.status != 0
    assert "libdw-dev" in outcome.stderr
