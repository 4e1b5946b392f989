"""Workers wait until a download is complete. Cure: hand out its lines as they arrive."""

from concurrent.futures import ProcessPoolExecutor

from common import CURED, crunch
from remote import service


def transform(line):
    return int(line) + crunch(90)


def main():
    with service() as connection, ProcessPoolExecutor(2) as executor:
        connection.request("GET", "/export/26")
        lines = connection.getresponse()
        if not CURED:
            lines = lines.read().splitlines()  # planted: serial_phase
        print("RESULT", sum(executor.map(transform, lines)))


if __name__ == "__main__":
    main()
