"""All that profpython-report makes of a saved profile, as one text.

Text views are whole. Of JSON there are the totals, the short lists and the largest rows. A digest
stands for the whole of it, and for each export.
"""

import gzip
import hashlib
import json
import re

from saved_profiles import FOLDER

EXPORTS = ("speedscope", "pprof", "firefox", "chrome", "collapsed", "pstats", "html")
LARGEST_ROWS = 3


class Transcript:
    def __init__(self, runner, name):
        self.runner = runner
        self.file_name = f"{name}.profpy"
        self.parts = []

    def text(self):
        return "\n".join(self.parts)

    def add_view(self, *options):
        outcome = self._run(*options)
        self._add(options, outcome.stderr + outcome.stdout)

    def add_json(self, *options):
        options = (*options, "--format=json")
        text = self._run(*options).stdout
        rows = [row for name, value in json.loads(text).items() for row in _rows(name, value)]
        self._add(options, "".join(f"{row}\n" for row in [*rows, _digest(text.encode())]))

    def add_exports(self):
        rows = [f"{name:<11} {_digest(self._export(name))}\n" for name in EXPORTS]
        self._add(["--format=..."], "".join(rows))

    def _export(self, name):
        """Without what changes between releases: the version, compression, and the page's code."""
        path = self.runner.folder / name
        self._run(f"--format={name}", "-o", path)
        data = path.read_bytes()
        if name == "pprof":
            return gzip.decompress(data)
        if name == "html":
            data = re.search(rb'<script id="payload".*?</script>', data, re.DOTALL)[0]
        version = self._run("--version").stdout.split()[-1]
        return data.replace(version.encode(), b"VERSION")

    def _run(self, *options):
        return self.runner.run_reporter(self.file_name, *options, cwd=FOLDER).succeeded()

    def _add(self, options, output):
        self.parts.append(f"$ profpython-report {' '.join([self.file_name, *options])}\n{output}")


def _digest(data):
    return f"{len(data)} bytes, sha256 {hashlib.sha256(data).hexdigest()[:16]}"


def _rows(name, value):
    if not isinstance(value, list):
        return [f"{name}: {json.dumps(value)}"]
    shown = value[:LARGEST_ROWS] if name in ("functions", "lines") else value
    return [f"{name}: {len(value)}", *(f"  {_fields(row)}" for row in shown)]


def _fields(row):
    """Those that are not zero, and are not lists, which the views show."""
    shown = {name: value for name, value in row.items() if value and not isinstance(value, list)}
    return " ".join(f"{name}={json.dumps(value)}" for name, value in shown.items())
