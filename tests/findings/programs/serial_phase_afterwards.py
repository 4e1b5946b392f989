"""The main program signs every result after the threads are done. Cure: sign in the tasks."""

from concurrent.futures import ThreadPoolExecutor

from common import CURED, digest


def pack(archive):
    packed = archive + digest(60)
    return sign(packed) if CURED else packed


def sign(packed):
    return packed + digest(100)  # planted: serial_phase


with ThreadPoolExecutor(2) as executor:
    archives = list(executor.map(pack, range(16)))
if not CURED:
    archives = [sign(archive) for archive in archives]  # planted: serial_phase
print("RESULT", sum(archives))
