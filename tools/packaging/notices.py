"""The licence of each library that a wheel may hold, and the notice of the copy that was used."""

import json
import platform
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

# SPDX terms, by the names of cmake/Dependency.cmake's origins and of the bundled libraries.
LICENSES = {
    "libbz2": ["bzip2-1.0.6"],
    "libdw": ["LGPL-3.0-or-later"],
    "libelf": ["LGPL-3.0-or-later"],
    "libiberty": ["LGPL-2.1-or-later", "GPL-2.0-or-later WITH GCC-exception-2.0"],
    "liblzma": ["0BSD"],  # Before 5.6 it is in the public domain, which allows as much.
    "libuv": ["MIT", "BSD-2-Clause", "ISC"],
    "libz": ["Zlib"],
    "libzstd": ["BSD-3-Clause"],
    "mingw-w64": ["ZPL-2.1"],
    "minizip": ["Zlib"],
    "msgpack": ["BSL-1.0"],
    "musl": ["MIT"],
    "utf8proc": ["MIT", "Unicode-DFS-2015"],
    "zlib": ["Zlib"],
}

# Files of a release whose first comment is a notice that its LICENSE only mentions.
NOTICES_IN_CODE = {
    "libuv": ["include/uv/tree.h", "src/inet.c"],
    "minizip": ["contrib/minizip/unzip.h"],
}

# Debian keeps the text of these licences once for all packages.
COMMON_LICENSES = Path("/usr/share/common-licenses")
COMMON_TEXTS = {
    "GPL-2.0-or-later WITH GCC-exception-2.0": ["GPL-2"],
    "LGPL-2.1-or-later": ["LGPL-2.1"],
    "LGPL-3.0-or-later": ["LGPL-3", "GPL-3"],
}


class Notice(NamedTuple):
    source: str  # Where the source of this very copy is to be had.
    texts: list[str]


def licenses_of(name: str) -> list[str]:
    if name not in LICENSES:
        raise LookupError(f"the licence of {name} is not known")
    return LICENSES[name]


def gather(name: str, origin: Path) -> str:
    """`origin` is a folder of source, or a file of an installed package."""
    for find in (_from_source, _from_conda, _from_dpkg, _from_rpm):
        notice = find(name, origin)
        if notice is not None and notice.texts:
            heading = f"{name}\nLicence: {' AND '.join(LICENSES[name])}\nSource: {notice.source}\n"
            return f"\n{'-' * 79}\n\n".join([heading, *notice.texts])
    raise LookupError(f"no notice was found for {origin}")


def _read(*paths: Path) -> list[str]:
    return [path.read_text("utf-8", "replace") for path in paths if path.is_file()]


def _ask(*command: str | Path) -> list[str]:
    """The lines that a package manager prints, or none if it is missing or has no answer."""
    if shutil.which(command[0]) is None:
        return []
    result = subprocess.run(command, capture_output=True, text=True)
    return result.stdout.splitlines() if result.returncode == 0 else []


def _from_source(name: str, origin: Path) -> Notice | None:
    if not origin.is_dir():
        return None
    files = sorted(
        path
        for pattern in ("LICENSE*", "COPYING*", "NOTICE*")
        for path in origin.glob(pattern)
        if path.name != "LICENSE-docs"
    )
    code = _read(*(origin / file for file in NOTICES_IN_CODE.get(name, [])))
    comments = [text.partition("*/")[0] + "*/\n" for text in code]
    return Notice(f"a release of {name}", _read(*files) + comments)


def _from_conda(name: str, origin: Path) -> Notice | None:
    for prefix in origin.parents:
        for record in prefix.glob("conda-meta/*.json"):
            package = json.loads(record.read_bytes())
            if origin.relative_to(prefix).as_posix() in package["files"]:
                licenses = Path(package["extracted_package_dir"], "info/licenses")
                source = f"the recipe in the conda package {record.stem}"
                return Notice(source, _read(*sorted(licenses.rglob("*"))))
    return None


def _from_dpkg(name: str, origin: Path) -> Notice | None:
    # A package may list under /lib what lies in /usr/lib.
    paths = (str(origin), str(origin).removeprefix("/usr"))
    owners = [line for path in paths for line in _ask("dpkg-query", "--search", path)]
    if not owners:
        return None
    package = owners[0].partition(": ")[0]
    texts = _read(Path("/usr/share/doc", package.partition(":")[0], "copyright"))
    if not texts:
        return None
    common = [file for term in LICENSES[name] for file in COMMON_TEXTS.get(term, [])]
    (version,) = _ask("dpkg-query", "-Wf", "${source:Package}=${source:Version}", package)
    source = f"`apt-get source {version}` on {_system_name()}"
    return Notice(source, texts + _read(*(COMMON_LICENSES / file for file in common)))


def _from_rpm(name: str, origin: Path) -> Notice | None:
    """Of the packages that one source makes, often only one holds the notices."""
    sources = _ask("rpm", "--query", "--queryformat", "%{SOURCERPM}\n", "--file", origin)
    if not sources:
        return None
    rows = [row.split() for row in _ask("rpm", "-qa", "--queryformat", "%{NAME} %{SOURCERPM}\n")]
    packages = [package for package, source in rows if source == sources[0]]
    files = _ask("rpm", "--query", "--licensefiles", *packages)
    return Notice(f"{sources[0]} of {_system_name()}", _read(*map(Path, sorted(set(files)))))


def _system_name() -> str:
    return platform.freedesktop_os_release()["PRETTY_NAME"]
