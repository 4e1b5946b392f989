"""Fixtures of the tests of configuring and installing.

    PYTHON -m pytest tests/install

Everything is built for PYTHON's base interpreter. pip needs its index, for the build backend.
"""

import os
import shutil

import pytest

pytest.register_assert_rewrite("installing")

from installing import SOURCE, run  # noqa: E402


@pytest.fixture(scope="session", autouse=True)
def no_activated_environment():
    with pytest.MonkeyPatch.context() as patch:
        for name in ("VIRTUAL_ENV", "CONDA_PREFIX", "PYTHONPATH", "PYTHONHOME"):
            patch.delenv(name, raising=False)
        yield


@pytest.fixture
def checkout(tmp_path):
    """A copy of the working tree, which the test may delete."""
    folder = tmp_path / "checkout"
    listing = run(
        "git", "-C", SOURCE, "ls-files", "-z", "--cached", "--others", "--exclude-standard"
    )
    for name in listing.split("\0"):
        if os.path.isfile(SOURCE / name):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(SOURCE / name, folder / name)
    return folder
