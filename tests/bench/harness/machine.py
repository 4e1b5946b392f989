"""Describes the machine and the software that the figures belong to."""

import os
import platform
import subprocess
from pathlib import Path

from harness import kernel, streams
from harness.process_tree import Command
from harness.settings import Settings


def output_of(command: Command) -> str | None:
    """What the command prints, on one line, or None if it fails."""
    try:
        done = subprocess.run(command, capture_output=True, text=True, check=True)
    except (OSError, subprocess.CalledProcessError):
        return None
    return " ".join(done.stdout.split())


def package_version(python: Path, package: str) -> str | None:
    code = "import importlib.metadata, sys; print(importlib.metadata.version(sys.argv[1]))"
    return output_of([python, "-c", code, package])


def only_loopback() -> Command:
    """A prefix that leaves a command no other network, if the machine allows that."""
    unshare = ["unshare", "--net", *([] if os.geteuid() == 0 else ["--map-root-user"])]
    script = 'PATH="$PATH:/usr/sbin:/sbin" ip link set lo up; exec "$@"'
    prefix = [*unshare, "sh", "-ec", script, "sh"]
    return [] if output_of([*prefix, "true"]) is None else prefix


def processor_name() -> str:
    for line in kernel.read("cpuinfo").splitlines():
        if line.startswith("model name"):
            return line.partition(":")[2].strip()
    return platform.machine()


def describe(settings: Settings) -> dict[str, str]:
    memory_gib = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    virtual = ", virtual" if " hypervisor" in kernel.read("cpuinfo") else ""
    facts = {
        "machine": f"{processor_name()}, {len(streams.cores())} cores{virtual}, "
        f"{memory_gib:.0f} GiB",
        "system": f"Linux {platform.release()}, {' '.join(platform.libc_ver())}",
        "load average at the start": f"{os.getloadavg()[0]:.2f}",
        "python": output_of([settings.python, "-VV"]) or "does not start",
        "profpython": output_of([settings.profpython, "--prof-version"]) or "does not start",
    }
    if settings.scale != 1:
        facts["scale"] = f"{settings.scale:g} times the usual sizes"
    return facts
