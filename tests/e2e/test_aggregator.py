"""The aggregator serves its run's own processes, stores their source, and ends with the last."""

import contextlib
import mmap
import os
import select
import signal
import socket
import struct
import time

import msgpack
import pytest
from confinement import NOBODY, as_pid_1, needs_root
from harness import TIMEOUT_S, aggregator_of, wait_until
from raw_profile import RawProfile, read_records

HEADER, FILE, SOURCE, FUNCTION, STACK, THREAD, SAMPLES, USAGE, RUN_END = 0, 1, 2, 3, 4, 6, 7, 9, 12
HELLO, FINISH, ASK, FLUSH, REPLY = 65, 70, 71, 72, 73
SPAWNED = 1

SPIN = """\
import os, time
def spin(name="spin"):
    start, seconds = time.thread_time(), float(os.environ.get("WORK_PIECE_S", 0.05))
    while (used := time.thread_time() - start) < seconds:
        sum(range(2000))
    with open(os.environ["TRUTH_FILE"], "a") as log:
        print(name, used, os.getpid(), file=log)
"""
WORK_THEN_WAIT = f"""{SPIN}
def beforehand():
    spin("beforehand")
beforehand()
print("ready", flush=True)
input()
def afterwards():
    spin("afterwards")
afterwards()
"""
SPOOL_OFFER = b"\0"


def records(runner, wanted_type):
    return [fields for kind, *fields in read_records(runner.profile) if kind == wanted_type]


def stored_source(runner, path):
    paths = [fields[0] for fields in records(runner, FILE)]
    file = paths.index(os.fsencode(path)) + 1
    return b"".join(text for owner, _, text in records(runner, SOURCE) if owner == file).decode()


def start_waiting_program(runner):
    script = runner.folder / "app.py"
    script.write_text(WORK_THEN_WAIT)
    process = runner.start(runner.command(script))
    assert process.read_line() == "ready"
    runner.wait_for_root()
    return process


def assert_run_ends_unharmed(runner, work, process):
    assert process.finish("\n") == (0, "", "")
    report = runner.report()
    assert report["complete"]
    assert runner.truth().keys() == {"beforehand", "afterwards"}
    work.assert_recorded()
    return report


@contextlib.contextmanager
def connection(runner, user=None):
    """To the pipe of this test's run, from the test's own process, which is no descendant."""
    address = "\0" + RawProfile(runner.profile).pipe_address
    own_user = os.geteuid()
    with socket.socket(socket.AF_UNIX) as pipe:
        pipe.settimeout(TIMEOUT_S)
        os.seteuid(own_user if user is None else user)
        try:
            pipe.connect(address)
        finally:
            os.seteuid(own_user)
        yield pipe


def pack(*records):
    return b"".join(msgpack.packb(record) for record in records)


def exchange(runner, data, user=None):
    """Sends `data`, and returns all that comes back until the aggregator closes the connection."""
    received = b""
    with connection(runner, user) as pipe, contextlib.suppress(ConnectionError):
        pipe.sendall(data)
        while part := pipe.recv(65536):
            received += part
    return received


def pipe_sample(slot, stack, cpu_us, wall_us):
    """On the pipe a sample holds its context: a stack, and here no label, activity or guess."""
    return [SAMPLES, slot, [stack, 0, 0, 0, cpu_us, wall_us]]


def greeting(token=b""):
    """A process with a thread in slot 1, that has spent a millisecond in stack 1."""
    now_us = time.monotonic_ns() // 1000
    return pack(
        [HELLO, 2, token, os.getpid(), os.getppid(), SPAWNED, now_us, 0, b"guest\0", b"/", b""],
        [FUNCTION, 0, 0, b"guest"],
        [STACK, 0, 1, 0],
        [THREAD, 1, os.getpid(), now_us],
        pipe_sample(1, 1, 1000, 1000),
    )


def flush_request(runner):
    return pack([FLUSH, records(runner, HEADER)[0][2]])


def test_peers_that_send_nonsense_are_dropped_and_the_run_goes_on(runner, work):
    process = start_waiting_program(runner)
    anywhere = [
        b"GET / HTTP/1.1\r\n\r\n",
        b"\x92\x01\xc6\xff\xff\xff\xff",  # A path of 4 GB.
        pack([HELLO, 99]),
        pack([RUN_END, 1]),
        pack([FLUSH, 1]),
        pack([FINISH, 1, 80, 0]),
    ]
    after_hello = [
        pack([FUNCTION, 5, 1, b"of an unknown file"]),
        pack([STACK, 2, 1, 1]),
        pack(*([STACK, parent, 1, 1] for parent in range(1, 5000))),
        pack(pipe_sample(1, 2, 1, 1)),
        pack(pipe_sample(2, 1, 1, 1)),
        pack([SAMPLES, 1, [1, 1]]),
        pack(pipe_sample(1, 1, 2**64 - 1, 1)),
        pack([USAGE, 0, 0, 2**63]),
    ]
    for nonsense in anywhere:
        assert exchange(runner, nonsense) == b""
    for nonsense in anywhere + after_hello:
        assert exchange(runner, greeting() + nonsense) in (b"", SPOOL_OFFER)
    report = assert_run_ends_unharmed(runner, work, process)
    assert report.seconds("guest") == pytest.approx(0.001 * len(anywhere + after_hello))


def test_silent_peer_does_not_keep_the_run_open(runner, work):
    process = start_waiting_program(runner)
    with connection(runner) as pipe:
        pipe.sendall(greeting()[:5])
        assert_run_ends_unharmed(runner, work, process)


def test_peer_outside_the_run_is_given_no_ticket(runner, work):
    process = start_waiting_program(runner)
    assert exchange(runner, pack([ASK])) == pack([REPLY, b"", b""])
    assert_run_ends_unharmed(runner, work, process)


@needs_root
def test_other_user_without_the_token_is_refused(runner, work):
    process = start_waiting_program(runner)
    for attempt in (greeting(), greeting(b"0" * 32), pack([ASK]), flush_request(runner)):
        assert exchange(runner, attempt, user=NOBODY) == b""
    assert exchange(runner, flush_request(runner)) == pack([REPLY, b"", b""])
    assert len(assert_run_ends_unharmed(runner, work, process)["processes"]) == 1


@needs_root
def test_other_users_silent_connections_are_closed(runner, work):
    process = start_waiting_program(runner)
    with contextlib.ExitStack() as stack:
        pipes = [stack.enter_context(connection(runner, NOBODY)) for _ in range(40)]
        assert exchange(runner, flush_request(runner)) == pack([REPLY, b"", b""])
        assert len(select.select(pipes, [], [], 0)[0]) >= len(pipes) - 16
        assert [pipe.recv(1) for pipe in pipes] == [b""] * len(pipes)
    assert_run_ends_unharmed(runner, work, process)


@pytest.mark.parametrize(
    ("first_line", "encoding", "newline"),
    [
        ("", "utf-8", "\r\n"),
        ("", "utf-8", "\r"),
        ("", "utf-8-sig", "\n"),
        ("# -*- coding: latin-1 -*-\n", "latin-1", "\r\n"),
    ],
    ids=["crlf", "cr", "bom", "latin-1"],
)
def test_source_is_stored_as_utf8_with_newlines(runner, first_line, encoding, newline):
    text = f"{first_line}{SPIN}spin()  # café\n"
    script = runner.folder / "app.py"
    script.write_text(text, encoding=encoding, newline=newline)
    runner.profiled(script).succeeded()
    assert stored_source(runner, script) == text


def test_library_source_is_stored_only_around_sampled_lines(runner):
    library = runner.folder / "site-packages" / "library.py"
    library.parent.mkdir()
    library.write_text(SPIN + "\n" * 100 + "# far from any code\n")
    runner.profiled("-c", "import library; library.spin()", env={"PYTHONPATH": library.parent})
    source = stored_source(runner, library)
    assert SPIN in source
    assert "far from any code" not in source


def test_large_profile_is_compressed_and_reads_while_it_grows(runner):
    script = runner.folder / "app.py"
    script.write_text(WORK_THEN_WAIT + "# A user's file is stored whole.\n" * 100_000)
    process = runner.start(runner.command(script))
    assert process.read_line() == "ready"
    runner.wait_for_root()
    wait_until(lambda: runner.report().seconds("beforehand") > 0, "the first work")
    process.finish("\n").succeeded()
    assert stored_source(runner, script) == script.read_text()
    assert runner.profile.stat().st_size < script.stat().st_size / 2
    runner.assert_cpu_matches_truth()


def test_source_survives_an_edit(runner, work):
    process = start_waiting_program(runner)
    work.wait_until_recorded()
    script = runner.folder / "app.py"
    script.write_text("# edited\n" * 20)
    assert_run_ends_unharmed(runner, work, process)
    assert stored_source(runner, script) == WORK_THEN_WAIT


def test_code_that_names_a_fifo_does_not_stall_the_run(runner, work):
    os.mkfifo(runner.folder / "fifo.py")
    report = runner.record("-c", f"exec(compile({SPIN!r}, 'fifo.py', 'exec')); spin()")
    assert report["complete"]
    work.assert_recorded()


def test_report_of_a_live_run_holds_all_that_was_sent(runner, work):
    process = start_waiting_program(runner)
    work.wait_until_recorded()
    assert not runner.report()["complete"]
    assert_run_ends_unharmed(runner, work, process)


@contextlib.contextmanager
def guest_with_spool(runner):
    """Yields a pipe on which a greeting was sent, its size, and a function that fills the spool."""
    with connection(runner) as pipe:
        sent = greeting()
        pipe.sendall(sent)
        _, (descriptor,), *_ = socket.recv_fds(pipe, len(SPOOL_OFFER), 1)
        with open(descriptor, "r+b") as file, mmap.mmap(file.fileno(), 0) as memory:

            def spool(offset, data, size=None):
                content = struct.pack("QQ", offset, size or len(data)) + data
                memory[: len(content)] = content

            yield pipe, len(sent), spool


def guest_ms(runner):
    return round(runner.report().seconds("guest") * 1000)


def test_report_of_a_live_run_holds_what_was_only_spooled_and_counts_it_once(runner, work):
    process = start_waiting_program(runner)
    two, four, eight, sixteen = (
        pack(pipe_sample(1, 1, ms * 1000, ms * 1000)) for ms in (2, 4, 8, 16)
    )
    with guest_with_spool(runner) as (pipe, offset, spool):
        spool(offset, two)
        assert guest_ms(runner) == 3
        spool(offset, two + four)
        assert guest_ms(runner) == 7
        pipe.sendall(two[:3])
        assert guest_ms(runner) == 7
        pipe.sendall(two[3:] + four + eight)
        assert guest_ms(runner) == 15
        spool(offset + len(two + four + eight), sixteen)
    assert_run_ends_unharmed(runner, work, process)
    assert guest_ms(runner) == 31


def test_spool_is_written_out_unasked_where_a_container_may_be_killed(runner):
    process = runner.start([*as_pid_1(), *runner.command("-c", "print(flush=True); input()")])
    process.read_line()
    with guest_with_spool(runner) as (_, offset, spool):
        spool(offset, pack(pipe_sample(1, 1, 777_777, 777_777)))
        wait_until(
            lambda: any(sum(values[1::3]) >= 777_777 for _, values in records(runner, SAMPLES)),
            "the spooled sample to be in the file",
        )
    process.finish("\n").succeeded()


def test_spool_that_does_not_continue_the_stream_is_ignored(runner, work):
    process = start_waiting_program(runner)
    sample = pack(pipe_sample(1, 1, 1000, 1000))
    with guest_with_spool(runner) as (_, offset, spool):
        for start, size in [(offset + 1, None), (0, None), (2**64 - 1, None), (offset, 2**63)]:
            spool(start, sample, size)
            assert guest_ms(runner) == 1
    assert_run_ends_unharmed(runner, work, process)


def test_live_run_is_asked_though_its_last_sample_looks_like_the_end(runner):
    """A lone sample of context 12 has the bytes of a `run_end`."""
    process = runner.start(runner.command("--prof-run", "cat"))
    runner.wait_for_root()
    with connection(runner) as pipe:
        pipe.sendall(greeting())
        for stack in range(2, RUN_END + 3):
            pipe.sendall(pack([STACK, 0, 1, stack], pipe_sample(1, stack, 1000, 1000)))
            assert guest_ms(runner) == stack
    assert [RUN_END, 1000, 1000] in [values for _, values in records(runner, SAMPLES)]
    process.finish("").succeeded()


def test_profile_is_written_before_the_pipe_closes(runner):
    """A report that is turned away reads at once. The gap would be brief, so this tries often."""
    for _ in range(20):
        process = runner.start(runner.command("-c", "print(flush=True); input()"))
        process.read_line()
        with connection(runner) as pipe, open(runner.profile, "rb") as file:
            process.kill()
            with contextlib.suppress(ConnectionError):
                pipe.recv(1)
            size = os.fstat(file.fileno()).st_size
        process.finish()
        assert runner.final_report()["complete"]
        assert size == runner.profile.stat().st_size


def test_signals_to_a_whole_job_do_not_end_the_aggregator(runner, work):
    process = start_waiting_program(runner)
    for number in (signal.SIGHUP, signal.SIGINT, signal.SIGTERM):
        os.kill(aggregator_of(runner.profile), number)
    assert_run_ends_unharmed(runner, work, process)


def test_deleted_profile_is_one_warning(runner):
    process = start_waiting_program(runner)
    runner.profile.unlink()
    (message,) = process.finish("\n").succeeded().messages
    assert "deleted or replaced" in message


@pytest.mark.parametrize(
    "start",
    [
        "subprocess.Popen(['cat'])",
        "subprocess.Popen(['cat'], env={})",
        "os.system('exec 3<&0; cat <&3 &')",
        "os.fork() or os.execlp('cat', 'cat')",
    ],
    ids=["child", "child_without_environment", "orphaned_grandchild", "exec"],
)
def test_unconnected_descendant_keeps_the_run_open(runner, start):
    process = runner.start(runner.command("-Wignore", "-c", f"import os, subprocess; {start}"))
    assert process.wait(TIMEOUT_S) == 0
    assert not runner.report()["complete"]
    process.finish()
    assert runner.final_report()["complete"]


def test_python_that_a_shell_starts_after_the_root_has_ended_joins_the_run(runner, work):
    (runner.folder / "late.py").write_text(f"{SPIN}spin()")
    shell = "['sh', '-c', 'read line; \"$0\" late.py; true', sys.executable]"
    code = f"import subprocess, sys; subprocess.Popen({shell})"
    process = runner.start(runner.command("-Wignore", "-c", code))
    assert process.wait(TIMEOUT_S) == 0
    process.finish("\n")
    report = runner.final_report()
    root, shell, late = (row for row in report["processes"] if row["pid"] != 0)
    assert (shell["parent_id"], late["parent_id"]) == (root["id"], shell["id"])
    work.assert_recorded()


def test_run_ends_when_its_root_is_killed(runner, work):
    work.lengthen()
    process = start_waiting_program(runner)
    work.wait_until_recorded()
    process.kill()
    wait_until(lambda: records(runner, RUN_END), "the run to end")
    assert runner.final_report()["complete"]
    work.assert_recorded()
