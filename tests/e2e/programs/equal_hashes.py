"""Allocates in contexts where two variables of one hash lie on the way to the label's."""

import contextvars
import struct

import profpython

kept = []


class Name(str):
    chosen_hash = 0

    def __hash__(self):
        return self.chosen_hash


def variable_with(wanted_hash):
    """Its hash mixes its name's with its address, so this waits for an address to come again."""
    name = Name("twin")
    name.chosen_hash = hash(contextvars.ContextVar(name)) ^ wanted_hash
    for _ in range(10_000):
        if hash(variable := contextvars.ContextVar(name)) == wanted_hash:
            return variable
    return variable


def allocate(twins):
    for twin in twins:
        twin.set(None)
    # Neighbours of the twins' node that look like links to nowhere.
    kept.append([struct.pack("5Q", 0, 0x10000, 0, 0x10000, 0) for _ in range(100)])
    bytes(2_000_000)


with profpython.label("any"):
    (own,) = (each for each in contextvars.copy_context() if each.name == "profpython.label")
first_position = (hash(own) ^ hash(own) >> 32) & 31
twins = [variable_with(0xFFFFFFE0 | first_position) for _ in range(2)]
for _ in range(100):
    kept.append(context := contextvars.Context())
    context.run(allocate, twins)
print(hash(twins[0]) == hash(twins[1]))
