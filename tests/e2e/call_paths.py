"""Reads the tree view."""

import re

_ROW = re.compile(r" *[\d.]+ m?s +<?\d+% +(?:[\d.]+ m?s  )?(?P<lines>[│├└ ]*)(?P<name>.+?)(  |$)")


def call_paths(tree):
    """For each row, the names of the rows that lead to it and its own, joined by ' > '."""
    paths, open_rows = [], []
    for row in filter(None, map(_ROW.match, tree.splitlines())):
        column = row.start("name")
        open_rows = [(start, name) for start, name in open_rows if start < column]
        open_rows.append((column, row["name"]))
        paths.append(" > ".join(name for _, name in open_rows))
    return paths
