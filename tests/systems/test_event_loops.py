"""The waits of anyio's tasks, and of requests under gunicorn's gevent worker."""

import contextlib
import http.client
import re
import socket

import harness
import pytest
from recipes import PROGRAMS, VARIABLES
from test_task_kinds import assert_tasks_wait_under_their_parent_and_label, chains

APPLICATION = PROGRAMS / "slow_upload_app.py"


@pytest.mark.parametrize("backend", ["asyncio", "trio"])
def test_anyios_tasks_wait_under_their_task_group(runner, backend):
    assert_tasks_wait_under_their_parent_and_label(runner, "on_anyio", backend)


def connect(address):
    return contextlib.closing(http.client.HTTPConnection(*address, timeout=harness.TIMEOUT_S))


def test_a_slow_request_is_all_that_a_gevent_worker_waits_for(runner):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        options = [f"--bind=fd://{listener.fileno()}", "--worker-class=gevent", "--keep-alive=600"]
        options += ["--timeout=0", "--no-control-socket", f"--pythonpath={PROGRAMS}"]
        command = runner.command("-m", "gunicorn", *options, f"{APPLICATION.stem}:application")
        server = runner.start(command, env=VARIABLES, pass_fds=[listener.fileno()])
        address = listener.getsockname()
    with connect(address) as idle, connect(address) as slow:
        idle.request("POST", "/", b"quick")
        assert idle.getresponse().read() == b"quick"
        slow.request("POST", "/", headers={"Content-Length": "4"})
        harness.wait_until(
            lambda: ("application",) in chains(runner, APPLICATION, "await"), "the wait"
        )
        slow.send(b"slow")
        assert slow.getresponse().read() == b"slow"
    server.terminate()
    assert server.finish().succeeded().messages == []
    runner.final_report()
    waits = runner.run_reporter(runner.profile, "--view=lines", "--metric=await").succeeded().stdout
    assert set(re.findall(r"\w+\.py", waits)) == {APPLICATION.name}
