"""A server, and its pool, to which no request comes."""

import http.server
import threading
from concurrent.futures import ProcessPoolExecutor

if __name__ == "__main__":
    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), http.server.BaseHTTPRequestHandler)
    with server, ProcessPoolExecutor(2) as executor:
        ready = executor.submit(abs, -1).result()
        threading.Timer(2, server.shutdown).start()
        server.serve_forever(poll_interval=0.1)
    print("RESULT", ready)
