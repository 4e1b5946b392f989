"""Command lines as users of this system type them. On Windows a backslash is part of a path."""

import os
import shlex


def split(line: str) -> list[str]:
    """Raises ValueError if a quotation is not closed."""
    words = shlex.shlex(line, posix=True)
    words.whitespace_split = True
    words.commenters = ""
    if os.name == "nt":
        words.escape = ""
    return list(words)
