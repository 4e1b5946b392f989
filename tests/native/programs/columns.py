"""Builds columns of known sizes with Polars and Arrow, in one process."""

import numpy as np
import polars
import pyarrow
import pyarrow.compute

numbers = pyarrow.array(np.arange(10_000_000))
listed = [1] * 8_000_000
tiny = polars.select(k=polars.int_range(0, 1000))  # at: tiny
keys = polars.select(k=polars.int_range(0, 20_000_000))  # at: keys
negated = pyarrow.compute.negate(numbers)  # at: negated
shifted = keys.select(polars.col("k") + 1)  # at: shifted
converted = pyarrow.array(listed, pyarrow.int64())  # at: converted
dropped = pyarrow.concat_arrays([numbers, numbers])  # at: dropped
del dropped
pyarrow.default_memory_pool().release_unused()
