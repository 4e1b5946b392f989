"""The build backend: scikit-build-core's, which then adds the licences of what the wheel holds.

Only CMake knows which libraries those are, and it runs after the metadata has been made. So there
is no `prepare_metadata_for_build_wheel`, and installers read the metadata from the wheel.
"""

import base64
import csv
import hashlib
import io
import sys
import zipfile
from pathlib import Path
from typing import Any

import notices
from scikit_build_core import build
from scikit_build_core.build import (  # noqa: F401
    build_editable,
    build_sdist,
    get_requires_for_build_editable,
    get_requires_for_build_sdist,
    get_requires_for_build_wheel,
)

OWN_LICENSE = "MIT"
ORIGINS = "origins.txt"  # Written by cmake/Wheel.cmake.


def dynamic_metadata(settings: object, project: object) -> dict[str, Any]:
    """What holds for the sdist, and is the start for a wheel."""
    return {"license": OWN_LICENSE, "license-files": ["LICENSE"]}


def dynamic_wheel(settings: object) -> dict[str, bool]:
    """Makes the sdist say that a wheel's licences differ from its own."""
    return {"license": True, "license-files": True}


def build_wheel(
    wheel_directory: str,
    config_settings: dict[str, list[str] | str] | None = None,
    metadata_directory: str | None = None,
) -> str:
    name: str = build.build_wheel(wheel_directory, config_settings)
    path = Path(wheel_directory, name)
    with zipfile.ZipFile(path) as wheel:
        entries = {entry.filename: entry for entry in wheel.infolist()}
        files = {name: wheel.read(name) for name in entries}
    dist_info = "-".join(name.split("-")[:2]) + ".dist-info"
    _add_licenses(files, dist_info)
    _write_wheel(path, files, entries, f"{dist_info}/RECORD")
    return name


def _add_licenses(files: dict[str, bytes], dist_info: str) -> None:
    licenses = [OWN_LICENSE]
    fields = []
    problems = []
    for line in files.pop(f"{dist_info}/{ORIGINS}").decode().splitlines():
        name, _, origin = line.partition(" ")
        try:
            licenses += notices.licenses_of(name)
            notice = notices.gather(name, Path(origin))
        except LookupError as error:
            problems.append(str(error))
        else:
            files[f"{dist_info}/licenses/third-party/{name}.txt"] = notice.encode()
            fields.append(f"License-File: third-party/{name}.txt\n")
    if problems:
        # Its builder may use such a wheel. PyPI refuses one with this classifier.
        fields.append("Classifier: Private :: Do Not Upload\n")
        print("warning: do not pass this wheel on:", "; ".join(problems), file=sys.stderr)
    expression = " AND ".join(dict.fromkeys(licenses))
    metadata = f"{dist_info}/METADATA"
    files[metadata] = files[metadata].replace(
        f"License-Expression: {OWN_LICENSE}\n".encode(),
        "".join([f"License-Expression: {expression}\n", *fields]).encode(),
        1,
    )


def _write_wheel(
    path: Path, files: dict[str, bytes], entries: dict[str, zipfile.ZipInfo], record: str
) -> None:
    """Files keep the modes and times of their `entries`, and new ones get those of the record."""
    del files[record]
    rows = io.StringIO()
    writer = csv.writer(rows, lineterminator="\n")
    for name, data in files.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
        writer.writerow([name, f"sha256={digest}", len(data)])
    writer.writerow([record, "", ""])
    files[record] = rows.getvalue().encode()
    with zipfile.ZipFile(path, "w") as wheel:
        for name, data in files.items():
            model = entries.get(name, entries[record])
            entry = zipfile.ZipInfo(name, model.date_time)
            entry.create_system, entry.external_attr = model.create_system, model.external_attr
            wheel.writestr(entry, data, zipfile.ZIP_DEFLATED)
