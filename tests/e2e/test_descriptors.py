"""The program's descriptors are its own: none is added, held open or written to."""

import os
import select

import pytest
from confinement import after_shell
from harness import TIMEOUT_S, program

CASES = program("descriptor_cases")


def files_in(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


def test_no_process_has_an_extra_descriptor(runner):
    runner.same_as_stock(CASES, "show_everywhere")


def test_inherited_descriptors_keep_their_numbers(runner):
    runner.same_as_stock(CASES, "show", under=after_shell("exec 3</dev/null 4</dev/null 9>&1"))


@pytest.mark.parametrize(
    ("commands", "case"),
    [
        (":", "reuse_standard"),
        ("exec <&- >&- 2>&-", "open_three_files"),
        ("exec 2>&-", "open_three_files"),
    ],
    ids=["closed by the program", "closed by the caller", "stderr closed by the caller"],
)
def test_files_that_reuse_standard_descriptors_get_no_summary(runner, work, commands, case):
    runner.stock(CASES, case, under=after_shell(commands)).succeeded()
    expected = files_in(runner.folder)
    runner.profiled(CASES, case, under=after_shell(commands), quiet=False).succeeded()
    assert files_in(runner.folder) == expected
    work.assert_recorded()


def test_log_that_replaces_stderr_gets_no_summary(runner):
    runner.profiled(CASES, "redirect_stderr", quiet=False).succeeded()
    assert files_in(runner.folder) == {"log": "the program's own"}


@pytest.mark.parametrize("which", ["stdout", "stderr", "extra"])
def test_reader_sees_the_end_of_a_pipe_that_the_program_closed(runner, which):
    read_end, write_end = os.pipe()
    with open(read_end) as reader:
        with open(write_end, "w"):
            number = {"stdout": 1, "stderr": 2, "extra": write_end}[which]
            settings = {"pass_fds": [write_end]} if which == "extra" else {which: write_end}
            root = runner.start(runner.command(CASES, "close_and_wait", number), **settings)
        assert select.select([reader], [], [], TIMEOUT_S)[0]
        assert reader.read() == ""
    assert root.poll() is None
    root.finish().succeeded()


def test_parent_sees_the_end_of_a_pipe_that_its_forked_child_closed(runner):
    runner.same_as_stock(CASES, "close_in_forked_child")
