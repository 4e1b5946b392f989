"""Each future is waited for before the next is submitted. Cure: submit all first."""

from concurrent.futures import ProcessPoolExecutor

from common import CURED, crunch


def render(frame):
    return frame + crunch(100)


if __name__ == "__main__":
    with ProcessPoolExecutor(2) as executor:
        if CURED:
            futures = [executor.submit(render, frame) for frame in range(20)]
            frames = [future.result() for future in futures]
        else:
            frames = []
            for frame in range(20):
                frames.append(executor.submit(render, frame).result())  # planted: one_at_a_time
    print("RESULT", sum(frames))
