"""The clients of workloads/web_service.py. They run in the harness, and are not counted."""

import os
import signal
import socket
import time
from pathlib import Path

from harness.failures import MeasurementError
from harness.process_tree import ProcessTree

CLIENTS = 4
ROUNDS = 350
PATHS = ("/orders/{}", "/api/orders/{}")
ANSWER_TIMEOUT_S = 10


def wait_for_address(tree: ProcessTree, folder: Path) -> tuple[int, int]:
    """The server's pid and port."""
    while not (folder / "address").exists():
        if not tree.is_running():
            raise tree.finish().error("the server ended early")
        time.sleep(0.005)
    pid, port = map(int, (folder / "address").read_text().split())
    return pid, port


def read_answer(client: socket.socket) -> None:
    answer = b""
    while not answer.endswith((b"</html>", b"}\n")):
        if not (part := client.recv(65536)):
            raise MeasurementError("the server closed a connection")
        answer += part
    if not answer.startswith(b"HTTP/1.1 200"):
        raise MeasurementError(f"the server answered {answer[:40]!r}")


def send_requests(port: int, rounds: int) -> None:
    address = ("127.0.0.1", port)
    clients = [socket.create_connection(address, ANSWER_TIMEOUT_S) for _ in range(CLIENTS)]
    for number in range(rounds):
        for index, client in enumerate(clients):
            path = PATHS[index % len(PATHS)].format(number)
            client.sendall(f"GET {path} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
        for client in clients:
            read_answer(client)
    for client in clients:
        client.close()


def load_and_stop(tree: ProcessTree, folder: Path, scale: float) -> None:
    pid, port = wait_for_address(tree, folder)
    try:
        send_requests(port, max(1, round(ROUNDS * scale)))
        os.kill(pid, signal.SIGTERM)
    except OSError as error:
        raise MeasurementError(f"the server does not answer: {error}") from error
