"""Flask under gunicorn, on loopback, until SIGTERM. harness/web_load.py sends the requests.

Each reads rows from SQLite, and answers with a page or with JSON.
"""

import os
import sqlite3
import threading
from pathlib import Path
from typing import Any

import flask
from gunicorn.app.base import BaseApplication  # type: ignore[import-untyped]

THREADS = 4
CUSTOMERS = 100
ORDERS = 5000
DATABASE = "orders.db"
PAGE = """<html><table>{% for order in orders %}
<tr><td>{{ order.id }}</td><td>{{ order.item }}</td><td>{{ order.price | round(2) }}</td></tr>
{% endfor %}</table></html>"""

app = flask.Flask(__name__)
page = app.jinja_env.from_string(PAGE)
local = threading.local()


def fill_database() -> None:
    rows = [(n, n % CUSTOMERS, f"item <{n}>", n / 7) for n in range(ORDERS)]
    with sqlite3.connect(DATABASE) as database:
        database.execute("pragma synchronous = off")
        database.execute("create table orders (id, customer, item, price)")
        database.execute("create index by_customer on orders (customer)")
        database.executemany("insert into orders values (?, ?, ?, ?)", rows)
    database.close()


def orders_of(customer: int) -> list[dict[str, object]]:
    if not hasattr(local, "database"):
        local.database = sqlite3.connect(DATABASE)
        local.database.row_factory = sqlite3.Row
    query = "select * from orders where customer = ?"
    return [dict(row) for row in local.database.execute(query, [customer % CUSTOMERS])]


@app.get("/orders/<int:customer>")
def orders_page(customer: int) -> str:
    return flask.render_template(page, orders=orders_of(customer))


@app.get("/api/orders/<int:customer>")
def orders_json(customer: int) -> flask.Response:
    return flask.jsonify(orders=orders_of(customer))


def publish_address(arbiter: Any) -> None:
    _, port = arbiter.LISTENERS[0].getsockname()
    Path("address.new").write_text(f"{os.getpid()} {port}")
    os.rename("address.new", "address")


class Server(BaseApplication):  # type: ignore[misc]
    def load_config(self) -> None:
        self.cfg.set("bind", "127.0.0.1:0")
        self.cfg.set("threads", THREADS)
        self.cfg.set("keepalive", 60)
        self.cfg.set("control_socket_disable", True)
        self.cfg.set("when_ready", publish_address)
        self.cfg.set("on_exit", lambda _: print("RESULT 0"))

    def load(self) -> flask.Flask:
        return app


if __name__ == "__main__":
    fill_database()
    Server().run()
