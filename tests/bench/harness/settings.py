"""What a benchmark run was asked to do, and the scripts that it runs."""

import os
from dataclasses import dataclass
from pathlib import Path

BENCH_FOLDER = Path(__file__).resolve().parent.parent
PROGRAMS = BENCH_FOLDER / "programs"

WORKLOADS = {
    "calls": BENCH_FOLDER / "workloads/calls.py",
    "allocations": BENCH_FOLDER / "workloads/allocations.py",
    "numpy": BENCH_FOLDER / "workloads/arrays.py",
    "threads": BENCH_FOLDER / "workloads/threads.py",
    "deep": BENCH_FOLDER / "workloads/deep_stack.py",
    "joblib": BENCH_FOLDER / "workloads/joblib_pool.py",
    "tests": BENCH_FOLDER / "workloads/networkx_suite.py",
    "web": BENCH_FOLDER / "workloads/web_service.py",
}

# The worst cases that are known. They have no target, and no part in the overall figure.
EXTREMES = {
    "only-allocating": BENCH_FOLDER / "workloads/only_allocations.py",
    "polling": BENCH_FOLDER / "workloads/polling_threads.py",
}

# These print the CPU time of each of their functions.
KNOWN_PROGRAMS = {
    "bursts": PROGRAMS / "bursts.py",
    "gil": PROGRAMS / "shared_gil.py",
    "pool": PROGRAMS / "pool_workers.py",
}


@dataclass(frozen=True)
class Settings:
    bin_folder: Path
    python: Path
    python315: Path | None
    tools: list[str]
    workloads: list[str]
    pairs: int
    peer_pairs: int
    scale: float
    timeout_s: float
    cases: list[str]
    twin_pairs: int
    kept_folder: Path | None
    judges_only: bool

    @property
    def profpython(self) -> Path:
        return self.bin_folder / "profpython"

    @property
    def profpython_report(self) -> Path:
        return self.bin_folder / "profpython-report"

    def select(self, scripts: dict[str, Path]) -> dict[str, Path]:
        return {name: path for name, path in scripts.items() if name in self.workloads}

    def scaled(self, count: int) -> int:
        return max(1, round(count * self.scale))

    def environment(self) -> dict[str, str]:
        """The same for every tool: one hash seed, one BLAS thread, no stray Python settings."""
        dropped = ("PYTHON", "PROFPYTHON_", "PYTEST_", "VIRTUAL_ENV", "CONDA_")
        variables = {
            name: value for name, value in os.environ.items() if not name.startswith(dropped)
        }
        variables.update(PYTHONHASHSEED="0", OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1")
        venv = self.python.parent.parent
        if (venv / "pyvenv.cfg").exists():
            variables["VIRTUAL_ENV"] = str(venv)
        return variables
