import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
from harness import line_of
from stacks import read_stacks

PROGRAMS = Path(__file__).parent / "programs"
WORK_S = 1.5  # As in libraries.py.
TWO_THREADS = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "POLARS_MAX_THREADS"), 2)


def profile(runner, library, *options):
    runner.profiled(*options, PROGRAMS / "libraries.py", library, env=TWO_THREADS).succeeded()
    return read_stacks(runner)


@pytest.mark.parametrize(
    ("library", "name"), [("numpy", "openblas"), ("arrow", "libarrow"), ("polars", "polars")]
)
def test_threads_are_named_and_charged_to_their_caller(runner, work, library, name):
    threads = profile(runner, library).matching(rf"\[\w*{name}\w* threads\]$")
    work.assert_share(threads.total(), WORK_S, 0.2)
    work.assert_mostly(threads, threads.having(f"use_{library}", "work", "<lambda>"), 0.6)


def test_assembly_without_tables_is_unwound_to_numpy(runner, work):
    stacks = profile(runner, "numpy", "--prof-native").having("work")
    kernels = stacks.matching(r"dgemm_kernel\w*$")
    own = kernels.matching(r"<lambda> > .*DOUBLE_matmul > .*cblas_dgemm.* > inner_thread > \w+$")
    pooled = kernels.matching(r"threads\] > blas_thread_server > .*inner_thread > \w+$")
    assert own and pooled
    work.assert_mostly(kernels, own + pooled)


@pytest.mark.parametrize(
    ("library", "names"),
    [("arrow", r"arrow::acero::aggregate::GroupByNode::"), ("polars", r"rayon_core::.*sort")],
)
def test_cpp_and_rust_names_are_demangled(runner, work, library, names):
    stacks = profile(runner, library, "--prof-native").having("work")
    work.assert_mostly(stacks, stacks.matching(names), 0.3)
    assert not stacks.matching(r"> (_ZN|_RN|__pyx|__Pyx)")


def test_cython_functions_have_their_own_names(runner, work):
    translate = [sys.executable, "-m", "cython", "-3", PROGRAMS / "shapes.pyx", "-o", "shapes.c"]
    options = ["-O1", "-fno-inline", "-shared", "-fPIC", f"-I{sysconfig.get_path('include')}"]
    for command in (translate, ["gcc", *options, "shapes.c", "-o", "shapes.so"]):
        subprocess.run(command, cwd=runner.folder, check=True)
    code = "import shapes; shapes.for_each(lambda n: shapes.Circle().sum_area(n), [10**7] * 30)"
    runner.profiled("--prof-native", "-c", code).succeeded()
    stacks = read_stacks(runner).having("<lambda>")
    names = ["shapes.for_each", "<lambda>", "shapes.Circle.sum_area", "shapes.measure", "add_up"]
    work.assert_mostly(stacks, stacks.having("<module>", *names))


@pytest.mark.parametrize("pool", ["mimalloc", "jemalloc"])
def test_memory_of_their_own_allocators_goes_to_the_line_that_touched_it(runner, pool):
    program = PROGRAMS / "columns.py"
    env = {**TWO_THREADS, "ARROW_DEFAULT_MEMORY_POOL": pool}
    runner.profiled("--prof-memory", program, env=env).succeeded()
    rows = {row["line"]: row for row in runner.report()["lines"] if row["file"] == str(program)}

    def megabytes(name, field):
        return rows.get(line_of(program, f"# at: {name}"), {}).get(f"total_{field}_bytes", 0) / 1e6

    for name, truth in {"keys": 160, "negated": 80, "shifted": 160, "converted": 64}.items():
        assert megabytes(name, "live") == pytest.approx(truth, rel=0.15), name
    assert megabytes("dropped", "peak") == pytest.approx(160, rel=0.15)
    assert megabytes("dropped", "live") < 10 and megabytes("tiny", "live") < 10
