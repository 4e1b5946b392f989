"""Three workers work under one lock, while the main process reads their results from a queue."""

import multiprocessing


def save(lock, results):
    for _ in range(8):
        with lock:
            total = sum(range(2_000_000))
        results.put(total + sum(range(200_000)))


def main():
    lock, results = multiprocessing.Lock(), multiprocessing.Queue()
    workers = [multiprocessing.Process(target=save, args=(lock, results)) for _ in range(3)]
    for worker in workers:
        worker.start()
    for _ in range(8 * len(workers)):
        results.get()
    for worker in workers:
        worker.join()


if __name__ == "__main__":
    main()
