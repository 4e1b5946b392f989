"""One worker computes while the second core is free. Cure: a worker for each core."""

import multiprocessing

from common import CURED, crunch

if __name__ == "__main__":
    with multiprocessing.Pool(2 if CURED else 1) as pool:  # planted: few_workers
        print("RESULT", sum(pool.imap(crunch, [100] * 20)))  # planted: few_workers
