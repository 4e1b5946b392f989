"""Reads from a wheel's own files, and from the linker's maps, whose code the wheel holds."""

import email
import re
import zipfile
from pathlib import Path

# CMake passes this on to the linker, which writes a map for each program and library.
WRITE_MAPS = "-Wl,-Map=%.map"

# The compiler's support code and glibc's start-up stubs may be linked without any notice.
EXEMPT = {"gcc", "gcc_eh", "c_nonshared", "pthread_nonshared"}

# A phrase of each notice, and a licence that it grants.
NOTICES = {
    "libbz2": ("Julian R Seward", "bzip2-1.0.6"),
    "libdw": ("GNU LESSER GENERAL PUBLIC LICENSE", "LGPL-3.0-or-later"),
    "libelf": ("GNU LESSER GENERAL PUBLIC LICENSE", "LGPL-3.0-or-later"),
    "libiberty": ("GNU LESSER GENERAL PUBLIC LICENSE", "LGPL-2.1-or-later"),
    "liblzma": ("Lasse Collin", "0BSD"),
    "libuv": ("Niels Provos", "BSD-2-Clause"),
    "libz": ("Mark Adler", "Zlib"),
    "libzstd": ("Redistributions in binary form", "BSD-3-Clause"),
    "mingw-w64": ("the mingw-w64 project", "ZPL-2.1"),
    "minizip": ("Gilles Vollant", "Zlib"),
    "msgpack": ("Boost Software License", "BSL-1.0"),
    "musl": ("Rich Felker", "MIT"),
    "utf8proc": ("Unicode, Inc.", "Unicode-DFS-2015"),
    "zlib": ("Mark Adler", "Zlib"),
}


def project_of(archive):
    name = re.sub(r"^lib|(_a|_release)?\.a$", "", archive.name)
    if name in EXEMPT or name.startswith("profpython") or re.fullmatch(r"python3\w*\.lib", name):
        return None
    if "musl" in archive.parent.name:
        return "musl"
    if archive.resolve().parts[-3] == "x86_64-w64-mingw32":
        return "mingw-w64"
    return {"uv": "libuv", "z": "zlib", "iberty": "libiberty"}.get(name, name)


def statically_linked(build_folder):
    """For each file that was linked, the other projects whose archives gave it code."""
    linked = {}
    for path in build_folder.rglob("*.map"):
        if "CMakeFiles" not in path.parts:
            archives = set(re.findall(r"^(\S+\.(?:a|lib))\(", path.read_text(), re.MULTILINE))
            linked[path.stem] = {project_of(build_folder / name) for name in archives} - {None}
    return linked


def assert_licences_match(wheel, build_folder):
    with zipfile.ZipFile(wheel) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    (metadata_name,) = (name for name in files if name.endswith(".dist-info/METADATA"))
    metadata = email.message_from_bytes(files[metadata_name])
    binaries = {Path(name).name for name in files if files[name].startswith((b"\x7fELF", b"MZ"))}
    linked = statically_linked(build_folder)
    held = {"msgpack"}  # It is all in headers.
    for name in binaries:
        held |= linked.get(name, {name.partition(".")[0]})
        copyleft = {project for project in linked.get(name, ()) if "GPL" in NOTICES[project][1]}
        assert not copyleft or "profpython" not in name, f"{name} is bound by the LGPL"

    folder = metadata_name.replace("METADATA", "licenses/")
    shipped = {name.removeprefix(folder) for name in files if name.startswith(folder)}
    shipped = {name for name in shipped if name and not name.endswith("/")}
    assert shipped == set(metadata.get_all("License-File"))
    assert shipped == {"LICENSE", *(f"third-party/{project}.txt" for project in held)}
    terms = set()
    for project in held:
        phrase, licence = NOTICES[project]
        notice = files[f"{folder}third-party/{project}.txt"].decode()
        granted = re.search("^Licence: (.*)", notice, re.MULTILINE)[1].split(" AND ")
        assert phrase in notice
        assert licence in granted
        terms.update(granted)
    assert set(metadata["License-Expression"].split(" AND ")) == {"MIT", *terms}
    assert "Private :: Do Not Upload" not in metadata.get_all("Classifier")
    return held
