"""ProcessPoolExecutor with the platform's default start method."""

from concurrent.futures import ProcessPoolExecutor

from _truth import burn


def work(n):
    burn(0.1)
    return n


if __name__ == "__main__":
    with ProcessPoolExecutor(2) as executor:
        print(sum(executor.map(work, range(4))))
