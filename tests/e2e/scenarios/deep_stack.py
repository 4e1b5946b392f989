"""The work sits under 5,000 recursive frames and a function with a very large line table.

Limits may shorten the stack, but must neither lose the samples nor count them repeatedly. Such a
stack is sampled less often, under ASan every 0.1 s, so the work is long.
"""

import sys

from _truth import hot_spot

space = {"hot_spot": hot_spot}
exec(
    "def huge(n):\n" + "    n = n + 1\n" * 8000 + "    hot_spot(0.5)\n" * 3 + "    return n\n",
    space,
)
huge = space["huge"]


def descend(levels):
    return descend(levels - 1) + 1 if levels else huge(0)


sys.setrecursionlimit(6000)
print("line table over 64 KiB:", len(huge.__code__.co_linetable) > 65536)
print("result:", descend(5000))
