"""Threads count primes in Python. Cure: processes."""

from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

from common import CURED


def count_primes(start):
    count = 0
    for number in range(start, start + 20_000):
        divisor = 2
        while divisor * divisor <= number and number % divisor:  # planted: gil
            divisor += 1  # planted: gil
        count += divisor * divisor > number
    return count


if __name__ == "__main__":
    with (ProcessPoolExecutor if CURED else ThreadPoolExecutor)(2) as executor:  # planted: gil
        counts = executor.map(count_primes, range(1_000_000, 1_320_000, 20_000))  # planted: gil
        print("RESULT", sum(counts))
