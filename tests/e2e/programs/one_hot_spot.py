"""Works for 0.2 s, or for as long as its argument says."""

import sys

from _truth import hot_spot

hot_spot(*map(float, sys.argv[1:]))
print("done")
