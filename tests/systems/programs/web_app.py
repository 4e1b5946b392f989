"""A WSGI application."""

from _truth import burn


def application(environ, start_response):
    burn(0.2)
    start_response("200 OK", [("Content-Length", "6")])
    return [b"served"]
