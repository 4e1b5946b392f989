"""Workers look an address up inside a write transaction. Cure: look it up before."""

import sqlite3
import time
from contextlib import closing
from multiprocessing import Pool

from common import CURED


def connect():
    database = sqlite3.connect("places.db", timeout=600, isolation_level=None)
    database.execute("PRAGMA synchronous = OFF")
    return closing(database)


def geocode(address):
    time.sleep(0.35)
    return address * 7


def store(address):
    with connect() as database:  # planted: lock
        if CURED:
            place = geocode(address)
        database.execute("BEGIN IMMEDIATE")  # planted: lock
        if not CURED:
            place = geocode(address)  # planted: lock
        database.execute("INSERT INTO places VALUES (?)", (place,))
        database.execute("COMMIT")


if __name__ == "__main__":
    with connect() as database:
        database.executescript("DROP TABLE IF EXISTS places; CREATE TABLE places (place)")
    with Pool(6) as pool:
        pool.map(store, range(6))
    with connect() as database:
        print("RESULT", *database.execute("SELECT sum(place) FROM places").fetchone())
