"""A service is asked for each item's price. Cure: ask for all at once."""

from common import CURED, crunch
from remote import service


def get_prices(connection, keys):
    connection.request("GET", "/prices/" + ",".join(map(str, keys)))  # planted: round_trips
    return [int(word) for word in connection.getresponse().read().split()]  # planted: round_trips


with service() as connection:
    if CURED:
        prices = get_prices(connection, range(300))
    else:
        prices = []
        for key in range(300):
            prices += get_prices(connection, [key])  # planted: round_trips
print("RESULT", sum(price + crunch(1) for price in prices))
