"""One profile of a job on a Ray cluster that is already running.

In place of `ray.init(address="auto")`:

    import profpython.ray

    with profpython.ray.profile("job.profpy", address="auto"):
        ...
"""

import contextlib
import json
import os
import secrets
import shlex
import sys
import tempfile
from collections.abc import Iterator
from importlib import resources
from pathlib import Path
from typing import Any, NamedTuple

import ray

from profpython._joined import JoinedWriter
from profpython.ray import _collection, _driver

__all__ = ["profile"]

_MOST_NAMED_HOSTS = 3


class _Plan(NamedTuple):
    shown_path: str
    path: Path
    driver_run: _driver.DriverRun | None
    runtime_env: dict[str, Any]


class _CannotProfile(Exception):
    pass


@contextlib.contextmanager
def profile(
    output: str | os.PathLike[str], /, *, collect_timeout_s: float = 60, **init_arguments: Any
) -> Iterator[Any]:
    """Calls `ray.init(**init_arguments)`, profiles the job's workers, and shuts Ray down.

    The block gets what `ray.init` returns. However it ends, the nodes' profiles are joined in
    `output`, with the driver's if that runs under profpython. A node that takes longer than
    `collect_timeout_s` to answer is listed as missing. A failure of the profiler is one line on
    stderr, and never an exception.
    """
    plan = None
    with _warning_on_failure("running without the profiler"):
        if os.environ.get("PROFPYTHON_OFF", "").lower() not in ("1", "true", "yes", "on"):
            plan = _make_plan(os.fspath(output), init_arguments)
            init_arguments["runtime_env"] = plan.runtime_env

    was_connected = ray.is_initialized()
    context = ray.init(**init_arguments)
    dead_before: set[str] = set()
    try:
        if plan is not None:
            with _warning_on_failure("nodes that were lost earlier will count as missing"):
                dead_before = _collection.dead_nodes()
        yield context
    finally:
        try:
            if plan is not None:
                with _warning_on_failure(f"{plan.shown_path} was not written"):
                    _write_profile(plan, dead_before, collect_timeout_s)
        finally:
            if not was_connected:
                ray.shutdown()


def _say(text: str) -> None:
    with contextlib.suppress(OSError, ValueError):
        if sys.stderr is not None:
            print(f"profpython: {text}", file=sys.stderr, flush=True)


@contextlib.contextmanager
def _warning_on_failure(consequence: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        cause = str(error) if isinstance(error, _CannotProfile | OSError) else repr(error)
        _say(f"warning: {cause}; {consequence}")


def _make_plan(output: str, init_arguments: dict[str, Any]) -> _Plan:
    if ray.is_initialized():
        raise _CannotProfile("ray.init() has been called already")
    path = Path(output).resolve()
    is_replaceable = not path.exists() or (path.is_file() and os.access(path, os.W_OK))
    if not is_replaceable or not path.parent.is_dir() or not os.access(path.parent, os.W_OK):
        raise _CannotProfile(f"cannot write the profile {output}")

    # As in ray.init(), a runtime_env takes the place of the job_config's.
    configured = getattr(init_arguments.get("job_config"), "runtime_env", None)
    runtime_env = dict(init_arguments.get("runtime_env") or configured or {})
    submitted = json.loads(os.environ.get("RAY_JOB_CONFIG_JSON_ENV_VAR", "{}")).get("runtime_env")
    if "py_executable" in runtime_env or "py_executable" in (submitted or {}):
        raise _CannotProfile("the runtime_env has a py_executable of its own")
    driver_run = _driver.find_run()
    runtime_env["py_executable"] = _worker_command(driver_run)
    return _Plan(output, path, driver_run, runtime_env)


def _worker_command(driver_run: _driver.DriverRun | None) -> str:
    """Ray hands this to bash, followed by the worker's arguments."""
    lines = map(str.strip, (resources.files(__name__) / "worker.sh").read_text().splitlines())
    script = "\n".join(line for line in lines if line and not line.startswith("#"))
    folder_name = f"profpython-{secrets.token_hex(8)}"
    address = driver_run.address if driver_run is not None else "-"
    return shlex.join(["bash", "-c", script, "profpython.ray", folder_name, address])


def _write_profile(plan: _Plan, dead_before: set[str], timeout_s: float) -> None:
    # Any call of Ray's would now start a cluster.
    if not ray.is_initialized():
        raise _CannotProfile("ray.shutdown() was called before the block ended")
    descriptor, draft = tempfile.mkstemp(prefix=".profpython-", dir=plan.path.parent)
    try:
        with open(descriptor, "wb") as file:
            writer = JoinedWriter(file)
            if plan.driver_run is not None:
                _driver.add_driver(writer, plan.driver_run)
            try:
                _collection.add_nodes(writer, dead_before, timeout_s)
            except ray.exceptions.RayError as error:
                writer.add_missing("the cluster", f"Ray failed ({type(error).__name__})")
            writer.finish()
        os.replace(draft, plan.path)
    except BaseException:
        os.unlink(draft)
        raise
    _say(f"the job's profile is {plan.shown_path}{_describe_missing(writer.missing)}")


def _describe_missing(missing: list[tuple[str, str]]) -> str:
    names = [f"{host} ({reason})" for host, reason in missing[:_MOST_NAMED_HOSTS]]
    if len(missing) > _MOST_NAMED_HOSTS:
        names.append(f"{len(missing) - _MOST_NAMED_HOSTS} more")
    return f", without {', '.join(names)}" if names else ""
