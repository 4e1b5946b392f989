"""uvicorn and Celery: their workers are recorded and named, and their idle loops are left out."""

import http.client
import re
import socket

import harness
from harness import SCENARIOS
from recipes import PROGRAMS, VARIABLES, assert_tree_starts_at, pids_with_role

ENVIRONMENT = VARIABLES | {"PYTHONPATH": f"{SCENARIOS}:{PROGRAMS}"}
BLOCKED = r"waited .*s (blocked|for (?!a core|the GIL))"
# The line at which a worker waits for its next task, or the one that once forked it.
IDLE_WORKER = r" \S*(_recv|_create_worker_process) .*\n(?:.+\n)*?.*" + BLOCKED


def shown(runner, metric, *options):
    arguments = (runner.profile, "--view=lines", f"--metric={metric}", *options)
    return runner.run_reporter(*arguments, env={"COLUMNS": 200}).succeeded().stdout


def waited(runner, function, field):
    return lambda: runner.report().seconds(function, field) > 0.3


def wait_for_both(runner, role):
    """One worker may serve every request while the other is still starting."""
    harness.wait_until(lambda: len(pids_with_role(runner.report(), role)) == 2, "both workers")


def test_uvicorn_workers_are_recorded_without_their_timers(runner, work):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        options = [f"--fd={listener.fileno()}", "--workers=2", "--timeout-worker-healthcheck=500"]
        command = runner.command("-m", "uvicorn", *options, "asgi_app:application")
        server = runner.start(command, env=ENVIRONMENT, pass_fds=[listener.fileno()])
        connection = http.client.HTTPConnection(*listener.getsockname(), timeout=harness.TIMEOUT_S)
    connection.request("GET", "/")
    assert connection.getresponse().read() == b"served"
    connection.close()
    harness.wait_until(waited(runner, "main_loop", "total_await_s"), "the server's timer")
    wait_for_both(runner, "uvicorn worker")
    server.terminate()
    assert server.finish().messages == []
    assert len(pids_with_role(runner.final_report(), "uvicorn worker")) == 2
    work.assert_recorded()
    assert_tree_starts_at(runner, "application", "uvicorn worker")
    for timer in ("main_loop", "receive"):
        assert timer in shown(runner, "await", "--all-frames")
        assert timer not in shown(runner, "await")


def test_celery_workers_are_recorded_without_their_idle_time(runner, work):
    runner.stock("-m", "celery_tasks", env=ENVIRONMENT).succeeded()
    options = ["--quiet", "--app=celery_tasks", "worker", "--concurrency=2"]
    server = runner.start(runner.command("-m", "celery", *options), env=ENVIRONMENT)
    assert [server.read_line(), server.read_line()] == ["done", "done"]
    harness.wait_until(waited(runner, "_recv", "total_wall_s"), "an idle worker")
    wait_for_both(runner, "Celery worker")
    harness.wait_until(
        lambda: re.search(IDLE_WORKER, shown(runner, "cpu", "--all-frames")), "the idle line"
    )
    server.terminate()
    assert server.finish().succeeded().messages == []
    assert len(pids_with_role(runner.final_report(), "Celery worker")) == 2
    work.assert_recorded()
    assert_tree_starts_at(runner, "work", "Celery worker")
    assert re.search(IDLE_WORKER, shown(runner, "cpu", "--all-frames"))
    assert not re.search(IDLE_WORKER, shown(runner, "cpu"))
