"""Runs the tools that install profpython, and checks what they leave."""

import json
import subprocess
import sys
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]

PARALLEL_PROGRAM = """\
import multiprocessing, ssl, sys, time
import profpython

def spin():
    while time.process_time() < 0.5:
        sum(range(10_000))

if __name__ == "__main__":
    worker = multiprocessing.get_context("spawn").Process(target=spin)
    with profpython.label("work"):
        worker.start()
    worker.join()
    print(sys.executable, sys.prefix, sep="\\n")
"""


def attempt(*command, cwd=None):
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True, timeout=900)


def run(*command, cwd=None):
    """Returns the output of a command that must succeed."""
    result = attempt(*command, cwd=cwd)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def write_script(path, text):
    Path(path).write_text(f"{text}\n")
    Path(path).chmod(0o755)


def version_of(python):
    return run(python, "-V").split()[1]


def read_report(bin_folder, *options):
    """Of run.profpy in the working folder."""
    return json.loads(
        run(bin_folder / "profpython-report", "--format=json", *options, "run.profpy")
    )


def profiled_versions(bin_folder):
    return [row["python"] for row in read_report(bin_folder)["processes"] if row["profiled"]]


def make_venv(folder, *options):
    """Returns the new venv's python."""
    run(sys.executable, "-m", "venv", *options, folder)
    return folder / "bin" / "python"


def install_from_conda_forge(folder, *packages):
    channel = ("--override-channels", "--channel", "conda-forge")
    run("micromamba", "create", "--yes", "--prefix", folder, *channel, *packages)
    return folder


def make_conda_environment(folder):
    """Its python is of the same version as ours, but is another build."""
    python = f"python={sys.version_info.major}.{sys.version_info.minor}"
    if sys.version_info >= (3, 13):
        python += f".*=*_cp3{sys.version_info.minor}{sys.abiflags}"
    return install_from_conda_forge(folder, python, "pip")


def assert_commands_work(bin_folder, python_prefix, scratch):
    """A spawned worker's time reaches the report, and the program runs in the right environment."""
    (scratch / "program.py").write_text(PARALLEL_PROGRAM)
    output = run(bin_folder / "profpython", "--prof-output=run.profpy", "program.py", cwd=scratch)
    assert output.splitlines() == [str(bin_folder / "profpython"), str(python_prefix)]

    options = ("--format=json", "--label=work")
    report = run(bin_folder / "profpython-report", *options, "run.profpy", cwd=scratch)
    functions = json.loads(report)["functions"]
    assert sum(entry["total_cpu_s"] for entry in functions if entry["name"] == "spin") > 0.1
