"""Two threads in code that releases the GIL."""

from concurrent.futures import ThreadPoolExecutor

from common import digest

with ThreadPoolExecutor(2) as executor:
    print("RESULT", sum(executor.map(digest, [80] * 40)))
