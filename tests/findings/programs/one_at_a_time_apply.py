"""Pool.apply waits for each task. Cure: Pool.map."""

import time
from multiprocessing import Pool

from common import CURED


def back_up(volume):
    time.sleep(0.3)
    return volume


if __name__ == "__main__":
    with Pool(8) as pool:
        if CURED:
            done = pool.map(back_up, range(8))
        else:
            done = [pool.apply(back_up, (volume,)) for volume in range(8)]  # planted: one_at_a_time
    print("RESULT", sum(done))
