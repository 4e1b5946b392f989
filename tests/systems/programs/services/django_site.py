"""Each request works before it is routed, in its view, and after that."""

import asyncio

import django
from asgiref.sync import sync_to_async
from django.conf import settings
from django.core.asgi import get_asgi_application
from django.core.wsgi import get_wsgi_application
from django.http import HttpResponse, StreamingHttpResponse
from django.urls import include, path, re_path
from pieces import work, work_for_loop

settings.configure(
    ALLOWED_HOSTS=["*"], ROOT_URLCONF=__name__, MIDDLEWARE=[f"{__name__}.middleware"]
)
django.setup()


def middleware(get_response):
    def around(request):
        work("before", request.GET["case"])
        response = get_response(request)
        work("after", request.GET["case"])
        return response

    return around


def view(request, **_):
    work("handler", request.GET["case"])
    return HttpResponse()


async def async_view(request):
    loop = asyncio.get_running_loop()
    await sync_to_async(work_for_loop, thread_sensitive=False)(loop, request.GET["case"])
    return HttpResponse()


def streaming_view(request):
    return StreamingHttpResponse(str(work("handler", case)) for case in [request.GET["case"]])


users = [re_path(r"^users/(?P<pk>[^/.]+)\.(?:json|xml)$", view)]
urlpatterns = [
    path("items/<int:id>", view),
    path("items/<slug:name>", view),
    path("api/<version>/", include(users)),
    path("async", async_view),
    path("stream", streaming_view),
]
wsgi = get_wsgi_application()
asgi = get_asgi_application()


def test_client():
    from django.test import Client

    return Client().generic
