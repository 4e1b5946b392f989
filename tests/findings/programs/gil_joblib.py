"""joblib is told to use threads for Python code. Cure: processes."""

from common import CURED
from joblib import Parallel, delayed


def count_words(chapter):
    words = f"chapter {chapter} of a long and rather repetitive book".split() * 150_000
    counts = {}
    for word in words:  # planted: gil
        counts[word.upper()] = counts.get(word.upper(), 0) + 1  # planted: gil
    return len(counts)


parallel = Parallel(n_jobs=2, prefer="processes" if CURED else "threads")  # planted: gil
print("RESULT", sum(parallel(delayed(count_words)(n) for n in range(12))))  # planted: gil
