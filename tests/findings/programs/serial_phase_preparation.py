"""The main program parses every record before the pool starts. Cure: parse in the tasks."""

import multiprocessing

from common import CURED, crunch


def parse(record):
    return record + crunch(80)  # planted: serial_phase


def analyse(parsed):
    return parsed + crunch(50)


def parse_and_analyse(record):
    return analyse(parse(record))


def main():
    records = range(20)
    if not CURED:
        records = [parse(record) for record in records]  # planted: serial_phase
    with multiprocessing.Pool(2) as pool:
        print("RESULT", sum(pool.map(parse_and_analyse if CURED else analyse, records, 1)))


if __name__ == "__main__":
    main()
