"""Installed once, profpython runs the interpreter that `python` would have run."""

import os
import shutil
import sys
from pathlib import Path

import pytest
from installing import attempt, profiled_versions, run, version_of, write_script

SYSTEM_PATH = os.defpath

# Prints its prefix, and that of workers whose surroundings point elsewhere or nowhere.
PREFIXES = """\
import os, subprocess, sys
print(sys.prefix, flush=True)
os.chdir("/")
for executable in (sys.executable, os.path.realpath(sys.executable)):
    for environment in ({}, {**os.environ, "PATH": "/usr/bin", "VIRTUAL_ENV": "/usr"}):
        subprocess.run([executable, "-c", "import sys; print(sys.prefix)"], env=environment)
"""


@pytest.fixture(autouse=True)
def workplace(tmp_path, monkeypatch):
    (tmp_path / "prefixes.py").write_text(PREFIXES)
    (tmp_path / "first").mkdir()
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def project(pythons, tmp_path):
    """A venv of another version than the tool's."""
    run(pythons[-1], "-m", "venv", "--without-pip", tmp_path / "project/.venv")
    return tmp_path / "project/.venv"


def with_path(*folders):
    return ("env", "PATH=" + os.pathsep.join(map(str, folders)))


def assert_runs(python, *command):
    """The program and its workers get this interpreter."""
    prefix = run(python, "-c", "import sys; print(sys.prefix)")
    assert run(*command, "--prof-output=run.profpy", "prefixes.py") == prefix * 5


@pytest.mark.parametrize("installer", ["uv_tool", "pipx_tool"])
def test_a_tool_runs_the_activated_venv(installer, project, request):
    tools = request.getfixturevalue(installer)
    activated = (*with_path(project / "bin", tools, SYSTEM_PATH), f"VIRTUAL_ENV={project}")
    assert_runs(project / "bin/python", *activated, "profpython")
    assert profiled_versions(tools) == [version_of(project / "bin/python")] * 5


def test_a_tool_runs_an_activated_environment_that_is_not_on_the_path(uv_tool, project, pythons):
    conda = pythons[0].parents[1]
    command = (*with_path(uv_tool, SYSTEM_PATH), f"CONDA_PREFIX={conda}")
    assert_runs(pythons[0], *command, "profpython")
    assert_runs(project / "bin/python", *command, f"VIRTUAL_ENV={project}", "profpython")


def test_the_path_decides_between_two_activated_environments(uv_tool, project, pythons):
    path = with_path(pythons[0].parent, project / "bin", uv_tool)
    variables = (f"VIRTUAL_ENV={project}", f"CONDA_PREFIX={pythons[0].parents[1]}")
    assert_runs(pythons[0], *path, *variables, "profpython")


def test_a_tool_takes_python3_where_there_is_no_python_and_else_its_own(uv_tool, pythons, tmp_path):
    (tmp_path / "first/python3").symlink_to(pythons[0])
    assert_runs(pythons[0], *with_path("first", uv_tool), "profpython")
    own = (uv_tool / "profpython").resolve().with_name("python")
    assert_runs(own, *with_path(uv_tool), "profpython")


def test_an_installation_in_a_project_keeps_its_own_interpreter(installed, project):
    activated = (*with_path(project / "bin", SYSTEM_PATH), f"VIRTUAL_ENV={project}")
    assert_runs(installed / "bin/python", *activated, installed / "bin/profpython")
    assert_runs(project / "bin/python", installed / "bin/profpython", f"--prof-python={project}")


WRAPPERS = {
    "exec": '#!/usr/bin/env bash\nexec {python} "$@"',
    "child": '#!/bin/sh\n{python} -c pass && {python} -u "$@"\nexit $?',
    "own_environment": '#!/bin/sh\nexec env -i LD_PRELOAD=libm.so.6 {python} "$@"',
    "in_python": "#!{other}\nimport os, sys; os.execv('{python}', ['{python}', *sys.argv[1:]])",
}


@pytest.mark.parametrize("kind", WRAPPERS)
def test_a_wrapper_leads_to_its_interpreter(kind, uv_tool, project):
    python = project / "bin/python"
    write_script("first/python", WRAPPERS[kind].format(python=python, other=sys.executable))
    command = (*with_path("first", uv_tool, SYSTEM_PATH), "profpython")
    assert_runs(python, *command)
    assert profiled_versions(uv_tool) == [version_of(python)] * 5
    assert run(*command, "--prof-version").endswith(f"{version_of(python)}, running {python}\n")
    code = "import os; print([name for name in os.environ if 'PROFPYTHON' in name])"
    assert run(*command, "-c", code) == "['PROFPYTHON_RUN']\n"


def test_a_static_shim_that_goes_by_its_name_leads_to_its_interpreter(uv_tool, project):
    Path("shim.c").write_text(
        "#include <string.h>\n#include <unistd.h>\nint main(int count, char **words) {\n"
        '  if (strstr(words[0], "/python")) { words[0] = PYTHON; execv(PYTHON, words); }\n}\n'
    )
    run("cc", "-static", f'-DPYTHON="{project}/bin/python"', "shim.c", "-o", "shim")
    Path("first/python").symlink_to("../shim")
    assert_runs(project / "bin/python", *with_path("first", uv_tool), "profpython")
    assert len(profiled_versions(uv_tool)) == 5


@pytest.mark.skipif(not shutil.which("pyenv"), reason="needs pyenv")
def test_pyenvs_shim_leads_to_the_chosen_version(uv_tool):
    root = Path(run("pyenv", "root").strip())
    python = max(root.glob("versions/3.1[0-5].*/bin/python"))
    Path(".python-version").write_text(python.parents[1].name)
    path = with_path(root / "shims", uv_tool, SYSTEM_PATH)
    assert_runs(python, "env", "-u", "PYENV_VERSION", "-u", "PYENV_DIR", *path, "profpython")
    assert profiled_versions(uv_tool) == [version_of(python)] * 5


@pytest.mark.parametrize("kind", ["link", "script"])
@pytest.mark.parametrize("name", ["python", "profpython"])
def test_a_python_that_is_profpython_is_passed_over(kind, name, uv_tool, project):
    if kind == "link":
        Path("first/python").symlink_to(uv_tool / "profpython")
    else:
        write_script("first/python", '#!/bin/sh\nexec profpython "$@"')
    path = with_path("first", "first", project / "bin", uv_tool)
    assert_runs(project / "bin/python", *path, name)
    assert len(profiled_versions(uv_tool)) == 5


def test_workers_keep_their_interpreter_when_nothing_is_recorded(uv_tool, project):
    command = (*with_path(project / "bin", uv_tool), "profpython", "--prof-off", "prefixes.py")
    assert run(*command).splitlines()[:3] == [str(project)] * 3


def test_called_by_name_inside_a_run_it_follows_that_environment(uv_tool, project, pythons):
    inner = (*with_path(project / "bin", uv_tool), "profpython", "prefixes.py")
    code = "import subprocess, sys; subprocess.run(sys.argv[1:])"
    outer = (*with_path(pythons[0].parent, uv_tool, SYSTEM_PATH), "profpython", "-c", code)
    assert run(*outer, *inner) == f"{project}\n" * 5


def test_a_script_that_names_the_tool_gets_the_environment_that_it_lies_in(uv_tool, project):
    script = project / "bin/tool"
    write_script(script, f"#!{uv_tool}/profpython\nimport sys; print(sys.prefix)")
    assert run(script) == f"{project}\n"


def test_uv_run_and_uvx_see_the_projects_packages(wheel, project, monkeypatch):
    monkeypatch.chdir(project.parent)
    Path("pyproject.toml").write_text(
        '[project]\nname = "shop"\nversion = "1"\nrequires-python = ">=3.10"\n'
    )
    (site_packages,) = project.glob("lib/*/site-packages")
    (site_packages / "only_here.py").write_text("")
    Path("job.py").write_text("import only_here, profpython; print(profpython.active())")
    assert run("uv", "run", "--with", wheel, "profpython", "job.py") == "True\n"
    monkeypatch.setenv("PATH", str(project / "bin"), prepend=os.pathsep)
    assert run("uvx", "--from", wheel, "profpython", "job.py") == "True\n"


def test_without_any_python_it_says_so(wheel, tmp_path):
    run("uv", "pip", "install", "--python", sys.executable, "--prefix", "prefix", wheel)
    launcher = tmp_path / "prefix/bin/profpython"
    result = attempt(*with_path("first"), launcher, "prefixes.py")
    assert (result.returncode, result.stdout) == (2, "")
    assert result.stderr.startswith("profpython: there is no python or python3 on PATH")
