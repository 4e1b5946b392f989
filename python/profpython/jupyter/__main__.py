"""Registers a Jupyter kernel that runs under profpython, in this environment."""

import argparse
import importlib.util
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from profpython._report_command import ReportError, find_command


def _make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="profpython -m profpython.jupyter",
        description=__doc__,
        epilog="Options that start with --prof-, such as --prof-memory, are given to the kernel.",
        allow_abbrev=False,
    )
    parser.add_argument("--name", default="profpython", help="default: %(default)s")
    parser.add_argument("--display-name", help="what Jupyter shows; default: Python (NAME)")
    place = parser.add_mutually_exclusive_group()
    place.add_argument("--user", action="store_true", help="for this user (the default)")
    place.add_argument(
        "--sys-prefix",
        dest="prefix",
        action="store_const",
        const=sys.prefix,
        help="for a Jupyter in this environment",
    )
    place.add_argument("--prefix", help="for a Jupyter under this prefix")
    return parser


def _find_launcher() -> str:
    is_running = Path(sys.executable).stem == "profpython"
    return sys.executable if is_running else find_command("profpython")


def _find_interpreter() -> Path:
    """The stock interpreter of this environment."""
    is_venv = sys.prefix != sys.base_prefix
    if os.name == "nt":
        return Path(sys.prefix, "Scripts" if is_venv else "", "python.exe")
    return Path(sys.prefix, "bin/python") if is_venv else Path(vars(sys)["_base_executable"])


def _describe_kernel(launcher: str, options: list[str], display_name: str) -> dict[str, object]:
    kernel = ["-m", "ipykernel_launcher", "-f", "{connection_file}", "--ext=profpython"]
    # Named, so that it does not depend on the environment in which Jupyter starts the kernel.
    interpreter = f"--prof-python={_find_interpreter()}"
    return {
        "argv": [launcher, "--prof-quiet", interpreter, *options, *kernel],
        "display_name": display_name,
        "language": "python",
        "metadata": {"debugger": True},
    }


def _install(description: dict[str, object], name: str, prefix: str | None) -> str:
    from jupyter_client.kernelspec import KernelSpecManager

    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)  # The copy keeps this mode.
        Path(folder, "kernel.json").write_text(json.dumps(description, indent=1))
        return str(
            KernelSpecManager().install_kernel_spec(folder, name, prefix is None, None, prefix)
        )


def main() -> None:
    parser = _make_parser()
    arguments, options = parser.parse_known_args()
    if unknown := [option for option in options if not option.startswith("--prof-")]:
        parser.error(f"unrecognized arguments: {' '.join(unknown)}")
    if importlib.util.find_spec("ipykernel") is None:
        sys.exit(f"profpython: the kernel needs ipykernel in {sys.prefix}: pip install ipykernel")
    display_name = arguments.display_name or f"Python ({arguments.name})"
    try:
        launcher = _find_launcher()
        subprocess.run([launcher, *options, "--prof-version"], stdout=subprocess.PIPE, check=True)
        description = _describe_kernel(launcher, options, display_name)
        folder = _install(description, arguments.name, arguments.prefix)
    except subprocess.CalledProcessError as error:  # The launcher has said what is wrong.
        sys.exit(error.returncode)
    except (OSError, ReportError, ValueError) as error:
        sys.exit(f"profpython: cannot register the kernel: {error}")
    print(f'Registered the kernel "{display_name}" in {folder}')


if __name__ == "__main__":
    main()
