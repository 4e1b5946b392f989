"""Each request works before it is routed, in its handler, and after that."""

import asyncio

from anyio import from_thread
from fastapi import APIRouter, FastAPI, Request
from fastapi.responses import Response, StreamingResponse
from pieces import work, work_for_loop
from starlette.applications import Starlette
from starlette.routing import Route

asgi = FastAPI()
users = APIRouter(prefix="/users")
api = APIRouter()


@asgi.middleware("http")
async def around(request, call_next):
    work("before", request.query_params["case"])
    response = await call_next(request)
    work("after", request.query_params["case"])
    return response


@asgi.get("/items/{id:int}")
@users.get("/{name}")
async def handler(request: Request):
    work("handler", request.query_params["case"])
    return Response()


@asgi.post("/items/{rest:path}")
def handler_in_pool(case: str):
    work_for_loop(from_thread.run_sync(asyncio.get_running_loop), case)


@asgi.get("/to-thread")
async def handler_with_thread(case: str):
    await asyncio.to_thread(work_for_loop, asyncio.get_running_loop(), case)


@asgi.get("/gather")
async def handler_with_children(case: str):
    async def child():
        work("handler", case)

    await asyncio.gather(child(), asyncio.sleep(0))


@asgi.get("/stream")
async def streaming_handler(case: str):
    loop = asyncio.get_running_loop()
    return StreamingResponse(str(work_for_loop(loop, case)) for _ in range(1))


@asgi.get("/forever")
async def handler_that_awaits():
    await asyncio.Event().wait()


api.include_router(users)
asgi.include_router(api, prefix="/api/{version}")
asgi.mount("/shops/{shop}", Starlette(routes=[Route("/orders/{id}", handler)]))


def test_client():
    from fastapi.testclient import TestClient

    return TestClient(asgi).request
