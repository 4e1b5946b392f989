"""Requests and tasks get labels, and templates their real lines, with the real libraries."""

import http.client
import re
import socket
import sys

import harness
import pytest
from recipes import PROGRAMS, VARIABLES, view

SERVICES = PROGRAMS / "services"
ENVIRONMENT = VARIABLES | {"PYTHONPATH": SERVICES, "VIRTUAL_ENV": sys.prefix}
UNMATCHED = "[unmatched request]"

# Each request, and the label that it should get.
DJANGO = {
    "GET /items/7": "GET /items/<int:id>",
    "BREW /items/secret": "OTHER /items/<slug:name>",
    "GET /api/v1/users/secret.xml": r"GET /api/<version>/users/(?P<pk>[^/.]+)\.(?:json|xml)$",
    "GET /secret": UNMATCHED,
}
FLASK = {
    "GET /items/7": "GET /items/<int:id>",
    "POST /items/7": "POST /items/7",
    "GET /items/a/secret/edit": "GET /items/<path:rest>/edit",
    "GET /api/v1/users/secret": "GET /api/<version>/users/<name>",
    "GET /secret": UNMATCHED,
}
FASTAPI = {
    "GET /items/7": "GET /items/{id:int}",
    "POST /items/7": "POST /items/{rest:path}",
    "GET /api/v1/users/secret": "GET /api/{version}/users/{name}",
    "GET /shops/secret/orders/3": "GET /shops/{shop}/orders/{id}",
    "GET /shops/secret/nothing": UNMATCHED,
}


def as_written(*requests):
    return {request: request for request in requests}


def numbered(requests):
    return [f"{request}?case={case}" for case, request in enumerate(requests)]


def pieces_in(report):
    return {row["name"] for row in report["functions"] if row["name"].startswith("piece_")}


def assert_labelled(runner, requests, others=()):
    """Each label has all phases of its own request, and none of another."""
    labels = {row["name"] for row in runner.final_report()["labels"]}
    assert labels == {*requests.values(), *others}
    for case, label in enumerate(requests.values()):
        phases = ["before", "after"] if label == UNMATCHED else ["before", "handler", "after"]
        assert pieces_in(runner.label_report(label)) == {f"piece_{case}_{each}" for each in phases}


def start_server(runner, server, application):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        descriptor = listener.fileno()
        if server == "uvicorn":
            options = [f"--fd={descriptor}", "--lifespan=off"]
        else:
            options = [f"--bind=fd://{descriptor}", "--timeout=0", "--no-control-socket"]
        command = runner.command("-m", server, *options, application)
        process = runner.start(command, env=ENVIRONMENT, pass_fds=[descriptor])
        return process, listener.getsockname()


@pytest.mark.parametrize(
    ("server", "application", "requests"),
    [
        ("gunicorn", "django_site:wsgi", DJANGO | as_written("GET /stream")),
        ("uvicorn", "django_site:asgi", as_written("GET /async") | {"GET /secret": UNMATCHED}),
        ("gunicorn", "flask_site:wsgi", FLASK | as_written("GET /stream")),
        ("uvicorn", "fastapi_site:asgi", FASTAPI | as_written("GET /to-thread", "GET /gather")),
    ],
    ids=["django-wsgi", "django-asgi", "flask", "fastapi"],
)
def test_a_request_has_its_route_as_label_from_start_to_end(runner, server, application, requests):
    process, address = start_server(runner, server, application)
    for request in numbered(requests):
        connection = http.client.HTTPConnection(*address, timeout=harness.TIMEOUT_S)
        connection.request(*request.split())
        connection.getresponse().read()
        connection.close()
    process.terminate()
    process.finish()
    assert_labelled(runner, requests)
    assert "Slowest requests" in view(runner, "labels")


def test_a_request_has_the_time_that_it_awaits(runner):
    def has_awaited():
        labels = runner.report()["labels"] if runner.profile.exists() else []
        if not any(row["name"] == "GET /forever" and row.get("await_s") for row in labels):
            return False
        return runner.label_report("GET /forever").seconds("handler_that_awaits", "total_await_s")

    _process, address = start_server(runner, "uvicorn", "fastapi_site:asgi")
    with socket.create_connection(address) as connection:
        connection.sendall(b"GET /forever?case=1 HTTP/1.1\r\nHost: test\r\n\r\n")
        harness.wait_until(has_awaited, "the request's await time")


@pytest.mark.parametrize(
    ("site", "requests"), [("django", DJANGO), ("flask", FLASK), ("fastapi", FASTAPI)]
)
def test_a_test_clients_request_lies_inside_the_callers_label(runner, site, requests):
    requests = dict(list(requests.items())[:2])
    arguments = [SERVICES / "client.py", f"{site}_site", *numbered(requests)]
    runner.profiled(*arguments, env=ENVIRONMENT).succeeded()
    assert_labelled(runner, requests, others=["outer"])
    assert pieces_in(runner.label_report("outer")) == pieces_in(runner.report())


def test_a_request_does_not_overflow_a_stack_that_is_almost_full(runner):
    result = runner.profiled(SERVICES / "short_stack.py", env=ENVIRONMENT).succeeded()
    assert result.stdout.split() == ["200", "200"]


def test_celery_tasks_have_their_names_as_labels(runner):
    options = ["--concurrency=1", "--without-mingle", "--without-gossip", "--without-heartbeat"]
    command = runner.command("-m", "celery", "--app=celery_jobs", "worker", *options)
    worker = runner.start(command, env=ENVIRONMENT)
    runner.stock(SERVICES / "celery_jobs.py", env=ENVIRONMENT).succeeded()
    worker.terminate()
    worker.finish()
    assert {row["name"] for row in runner.final_report()["labels"]} == {"shop.resize", "shop.mail"}
    for name in ("resize", "mail"):
        assert pieces_in(runner.label_report(f"shop.{name}")) == {f"piece_{name}_handler"}
    assert "Slowest tasks" in view(runner, "labels")


PAGE = {
    "base": ["page.html:1", "base.html:4"],
    "block": ["page.html:1", "base.html:3", "page.html:5"],
    "part": ["page.html:1", "base.html:3", "page.html:7", "part.html:3"],
}


@pytest.mark.parametrize(
    ("engine", "expected"),
    [
        (
            "django",
            PAGE
            | {
                "block": ["page.html:1", "base.html:3", "page.html:3", "page.html:5"],
                "string": ["<unknown source>:2"],
            },
        ),
        (
            "jinja",
            PAGE
            | {
                "macro": ["macro.html:6", "macro.html:4"],
                "string": ["<template>:2"],
                "kept": ["<template kept.html>:3"],
            },
        ),
    ],
)
def test_stacks_go_through_the_real_lines_of_templates(runner, engine, expected):
    report = runner.record(SERVICES / "templates.py", engine, env=ENVIRONMENT)
    found = {}
    for stack in runner.run_reporter(runner.profile, "--format=collapsed").stdout.splitlines():
        if piece := re.search(r"piece_(\w+)_template", stack):
            places = re.findall(r"(\w+\.html:\d+|<(?:template|unknown)[^>;]*>:\d+)\)", stack)
            found[piece[1]] = list(dict.fromkeys(places))
    assert found == expected
    assert report.line_seconds(runner.folder / "part.html", "work.part", "total_cpu_s") > 0
    page = runner.run_reporter(runner.profile, "--view=lines", f"--library={SERVICES}")
    assert "{{ work.part }}" in page.succeeded().stdout
