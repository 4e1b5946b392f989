"""Each request works before it is routed, in its view, and after that."""

from flask import Blueprint, Flask, request
from flask.sessions import SessionInterface
from pieces import work


class SlowSessions(SessionInterface):
    def open_session(self, app, request):
        work("before", request.args["case"])


wsgi = Flask(__name__)
wsgi.session_interface = SlowSessions()
users = Blueprint("users", __name__)


@wsgi.get("/items/<int:id>")
@wsgi.get("/items/<path:rest>/edit")
@wsgi.post("/items/7")
@users.get("/users/<name>")
def view(**_):
    work("handler", request.args["case"])
    return ""


@wsgi.get("/stream")
def streaming_view():
    return (str(work("handler", case)) for case in [request.args["case"]])


@wsgi.after_request
def after(response):
    work("after", request.args["case"])
    return response


wsgi.register_blueprint(users, url_prefix="/api/<version>")


def test_client():
    return lambda method, url: wsgi.test_client().open(url, method=method).get_data()
