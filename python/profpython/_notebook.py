"""Puts the HTML report inside another page."""

import html


def frame(page: str) -> str:
    """The sandbox keeps the report's scripts and styles away from the notebook."""
    return (
        '<iframe title="profpython report" sandbox="allow-scripts allow-downloads" '
        'style="width: 100%; height: 720px; border: 0; resize: vertical" '
        f'srcdoc="{html.escape(page)}"></iframe>'
    )
