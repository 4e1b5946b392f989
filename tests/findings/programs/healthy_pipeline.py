"""Two stages of equal cost, each on a core."""

from multiprocessing import Process, Queue

from common import crunch


def extract(rows):
    for row in range(80):
        rows.put(row + crunch(20))
    rows.put(None)


if __name__ == "__main__":
    rows = Queue(8)
    extractor = Process(target=extract, args=(rows,))
    extractor.start()
    print("RESULT", sum(row + crunch(20) for row in iter(rows.get, None)))
    extractor.join()
