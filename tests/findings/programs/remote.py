"""A web service on loopback that stands for a remote one, so it is run by a stock python."""

import contextlib
import http.client
import http.server
import subprocess
import sys
import time
from pathlib import Path

LATENCY_S = 0.005


class Handler(http.server.BaseHTTPRequestHandler):
    """/prices/1,2,3 answers after the latency. /export/N sends N lines, 20 a second."""

    def do_GET(self):
        _, route, argument = self.path.split("/")
        time.sleep(LATENCY_S)
        self.send_response(200)
        self.end_headers()
        if route == "prices":
            self.wfile.write(b" ".join(b"%d" % (int(key) % 90) for key in argument.split(",")))
        else:
            for number in range(int(argument)):
                time.sleep(0.05)
                self.wfile.write(b"%d\n" % number)

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def service():
    """Yields a connection to it."""
    command = [Path(sys.base_prefix, "bin", "python3"), "-I", "-S", __file__]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
        try:
            yield http.client.HTTPConnection("127.0.0.1", int(server.stdout.readline()))
        finally:
            server.terminate()


if __name__ == "__main__":
    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as listener:
        print(listener.server_port, flush=True)
        listener.serve_forever()
