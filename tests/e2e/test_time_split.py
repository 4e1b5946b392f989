"""Each line's time is classed as what it was, in the root and in a spawned worker."""

import sysconfig

import pytest
from harness import Report, program

KINDS = ("python_s", "native_s", "system_s", "gc_s", "unknown_s")
POINTS = 0.10
HAS_GIL = not sysconfig.get_config_var("Py_GIL_DISABLED")


@pytest.fixture(scope="module", params=["root", "worker"])
def mix(request, module_runner):
    outcome = module_runner.profiled("--prof-rate=1000", program("known_mix"), request.param)
    return Report(module_runner.report(), **outcome.json())


def total(report, function, field):
    return sum(row[field] for row in report["lines"] if row["function"] == function)


def share(report, function, field):
    return total(report, function, field) / total(report, function, "cpu_s")


@pytest.mark.parametrize(
    ("function", "kind"),
    [
        ("bytecode", "python_s"),
        ("fibonacci", "python_s"),
        ("matrix_product", "native_s"),
        ("digest", "native_s"),
        ("regular_expression", "native_s"),
        ("random_bytes", "system_s"),
        ("long_read", "system_s"),
        ("collection", "gc_s"),
    ],
)
def test_work_of_one_kind_is_classed_as_that(mix, function, kind):
    # On a busy machine the kernel takes a part of any work.
    truth = 1 if kind == "system_s" else 1 - mix["kernel_shares"][function]
    assert share(mix, function, kind) >= truth - POINTS


def test_page_faults_are_the_kernels_time(mix):
    truth = mix["kernel_shares"]["page_faults"]
    assert abs(share(mix, "page_faults", "system_s") - truth) <= 2 * POINTS


@pytest.mark.parametrize("start", ["plain", "after_kernel"])
def test_work_that_no_tick_sees_is_not_the_kernels(runner, start):
    report = runner.record("--prof-rate=1000", program("between_ticks"), start)
    assert share(report, "bytecode", "python_s") > 0.5


def test_calling_a_python_class_is_mostly_pythons_time(mix):
    assert share(mix, "instances", "python_s") > 0.5


def test_the_four_kinds_sum_to_the_cpu_time(mix):
    for row in mix["lines"]:
        assert sum(row[kind] for kind in KINDS) == pytest.approx(row["cpu_s"], abs=1e-5)


def test_threads_that_share_the_gil_wait_for_it(mix):
    waited = total(mix, "contender", "gil_wait_s")
    wall = total(mix, "contender", "wall_s")
    truth = mix["contenders_blocked_s"] if HAS_GIL else 0
    assert abs(waited - truth) <= POINTS * wall


def test_a_sleep_beside_them_is_no_wait_for_the_gil(mix):
    assert total(mix, "sleeper", "gil_wait_s") <= POINTS * total(mix, "sleeper", "wall_s")
