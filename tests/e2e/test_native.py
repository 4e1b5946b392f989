"""The threads of libraries, and --prof-native."""

import sys

import pytest
from extension_builder import build_unruly
from harness import program
from stacks import read_stacks

CASES = program("native_cases")
CALL = "unruly::call_back"
KERNEL = ("unruly::compute", "unruly::Kernel<double>::run")
OUTER = ("interleaved", CALL, "<lambda>", "steps", CALL, "middle")

pytestmark = pytest.mark.usefixtures("with_extension")


@pytest.fixture(scope="module")
def extension(tmp_path_factory):
    return build_unruly(tmp_path_factory.mktemp("unruly"))


@pytest.fixture
def with_extension(runner, work, extension):
    """Pieces are long, since native stacks are costly and the sampler thread polls libraries."""
    runner.environment["UNRULY_FOLDER"] = str(extension)
    work.lengthen()


def native_stacks(runner, *case, metric="cpu"):
    runner.profiled("--prof-native", CASES, *case).succeeded()
    return read_stacks(runner, metric=metric)


@pytest.mark.parametrize("case", ["pools", "pools_in_worker"])
def test_a_librarys_threads_are_charged_to_the_line_that_calls_it(runner, work, case):
    report = runner.record(CASES, case)
    stacks = read_stacks(runner)
    truth = runner.truth()
    for name, pool in (("delegates", "[unruly threads]"), ("shares", "[libgomp threads]")):
        work.assert_mostly(stacks.having(pool), stacks.having(name, pool), 0.6)
        own = stacks.having(name).matching(rf"{name}$")
        work.assert_matches(stacks.having(pool).total() + own.total(), truth[name], what=name)
    native_s = report.line_seconds(CASES, "delegating line", "native_s")
    work.assert_share(native_s, truth["delegates"], 0.5)


def test_a_thread_that_nobody_waits_for_stays_under_its_librarys_name(runner, work):
    runner.record(CASES, "nobody_waits")
    stacks = read_stacks(runner).having("[unruly threads]")
    work.assert_matches(stacks.total(), runner.truth()["left_running"])
    work.assert_mostly(stacks, stacks.matching(r"^\[unruly threads\]$"))


def test_there_are_no_native_frames_without_the_option(runner, work):
    report = runner.record(CASES, "in_native")
    work.assert_matches(report.seconds("in_native", "self_cpu_s"), runner.truth()["in_native"])
    assert not read_stacks(runner).matching("unruly::")


@pytest.mark.parametrize(
    "case",
    [
        pytest.param(["interleaved"], marks=pytest.mark.short),
        ["interleaved_in_thread"],
        ["interleaved_in_worker", "spawn"],
        ["interleaved_in_worker", "fork"],
    ],
    ids="-".join,
)
def test_native_frames_stand_between_the_right_python_frames(runner, work, case):
    stacks = native_stacks(runner, *case)
    in_python, in_native = stacks.having("in_python"), stacks.having("in_native")
    work.assert_matches(in_native.total(), runner.truth()["in_native"])
    work.assert_mostly(in_python, in_python.having(*OUTER, CALL, "in_python", "burn", "spin"), 0.5)
    whole = in_native.having(*OUTER, "<lambda>", CALL, "in_native").having(*KERNEL)
    work.assert_mostly(in_native, whole)
    assert not stacks.matching(r"_PyEval|PyObject_Call|Py_RunMain|__libc_start|start_thread")


@pytest.mark.usefixtures("stock_python_on_path")
def test_the_start_of_a_stock_python_has_no_frames(runner):
    runner.profiled("--prof-native", "--prof-run", sys.executable, CASES, "in_native").succeeded()
    stacks = read_stacks(runner).having("in_native")
    assert stacks
    assert set(stacks.matching("^<module> > ")) == set(stacks)


def test_a_deep_stack_keeps_its_python_frames_and_its_inner_native_ones(runner, work):
    stacks = native_stacks(runner, "deep", "200").having("in_native")
    work.assert_mostly(stacks, stacks.having(*["deep", CALL, "<lambda>"] * 20, "deep", "in_native"))
    assert {stack.count("deep > ") for stack in stacks} == {201}


def test_a_wait_has_its_native_frames(runner, work):
    stacks = native_stacks(runner, "nap", metric="wall").having("nap")
    work.assert_mostly(stacks, stacks.matching("unruly::nap > .*nanosleep"), 0.5)


def test_a_librarys_threads_have_their_native_frames(runner, work):
    stacks = native_stacks(runner, "shares").having("[libgomp threads]")
    body = stacks.having("unruly::share [parallel region]", "unruly::Kernel<long>::run")
    work.assert_mostly(stacks, body, 0.6)


def test_libraries_without_tables_that_take_each_others_place_are_told_apart(runner, work):
    stacks = native_stacks(runner, "plugins")
    for name in ("first", "other"):
        inside = stacks.having(f"{name}_plugin")
        work.assert_mostly(inside, inside.having("unruly::use_plugin", f"{name}_work"))


def test_a_library_that_was_replaced_on_disk_gets_no_names_from_the_new_file(runner, work):
    stacks = native_stacks(runner, "replaced_plugin").having("replaced_plugin").having("<lambda>")
    work.assert_mostly(
        stacks, stacks.having("replaced_plugin", CALL, "<lambda>", "[libreplaced.so]")
    )
    assert not stacks.having("other_work")


def test_names_are_in_the_profile_once_the_library_has_gone(runner, tmp_path, extension):
    copy = tmp_path / "unruly.so"
    copy.write_bytes((extension / copy.name).read_bytes())
    runner.profiled("--prof-native", CASES, "in_native", env={"UNRULY_FOLDER": tmp_path})
    copy.unlink()
    (row,) = [row for row in runner.report()["functions"] if row["name"] == KERNEL[-1]]
    assert (row["file"], row["line"]) == (str(copy), 0)


@pytest.mark.parametrize(
    ("name", "frames"),
    [
        ("allocate", "unruly::allocate > .*(malloc|free)"),
        ("load", "unruly::load > .*dl(open|close)"),
        ("throw_and_catch", "unruly::fail > .*_Unwind_"),
        ("switch_stacks", "unruly::Kernel<int>::run"),
    ],
)
def test_a_sample_may_land_anywhere(runner, work, name, frames):
    if runner.build.is_sanitized and name in ("throw_and_catch", "switch_stacks"):
        pytest.skip("ASan supports neither fibers nor a C++ library that is loaded late")
    options = ["--prof-native", "--prof-rate=1000"]
    runner.same_as_stock(CASES, "misbehave_everywhere", name, options=options)
    stacks = read_stacks(runner).having("misbehave")
    work.assert_mostly(stacks, stacks.matching(frames), 0.5)
