"""Finding the label in a context of an unusual shape."""

import pytest
from harness import program


def test_variables_of_equal_hash_do_no_harm(runner):
    outcome = runner.profiled("--prof-memory", program("equal_hashes")).succeeded()
    if outcome.stdout != "True\n":
        pytest.skip("this allocator does not reuse addresses, so no two hashes were equal")
