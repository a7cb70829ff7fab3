"""The server's side of uploads and of saving a workspace, neither of which may pass through memory whole.

A request proves itself with the workspace's ticket, in a header or a form. Only the visitor's own pages are
given it, it is in no address, and it lapses when they leave.
"""

import secrets
from collections.abc import Awaitable, Callable
from functools import wraps
from typing import TYPE_CHECKING
from urllib.parse import parse_qs

from pydantic import BaseModel
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse, Response, StreamingResponse
from starlette.routing import Route

from scenetext_core.errors import InputError
from scenetext_ui import visit

if TYPE_CHECKING:
    from scenetext_core.workspace.workspace import Workspace

_MAX_LISTING_BYTES = 16 * 2**20
_NO_TICKET, _NOT_AWAITED, _NO_ROOM = 401, 404, 413

_Handler = Callable[[Request, "Workspace"], Awaitable[Response]]


class _Listing(BaseModel):
    purpose: str
    sizes: dict[str, int]


def ticket(workspace: Workspace) -> str:
    return workspace.held("ticket", lambda: secrets.token_hex(32))


def with_workspace(handler: _Handler) -> Callable[[Request], Awaitable[Response]]:
    @wraps(handler)
    async def answer(request: Request) -> Response:
        try:
            if not (shown := request.headers.get("x-ticket")):
                shown = parse_qs((await body_of(request, 200)).decode()).get("ticket", [""])[0]
            store = await run_in_threadpool(visit.store)
            for workspace in store.open_workspaces():
                if secrets.compare_digest(ticket(workspace).encode(), shown.encode()):
                    store.note_visit(workspace)
                    return await handler(request, workspace)
            return PlainTextResponse("This page is out of date: reload it, and try again.", _NO_TICKET)
        except InputError as error:
            return PlainTextResponse(str(error), _NO_ROOM)
        except KeyError:
            return Response(status_code=_NOT_AWAITED)
        except ValueError, ClientDisconnect:
            return PlainTextResponse("That upload could not be understood.", 400)

    return answer


@with_workspace
async def _begin(request: Request, workspace: Workspace) -> Response:
    listing = _Listing.model_validate_json(await body_of(request, _MAX_LISTING_BYTES))
    return PlainTextResponse(await run_in_threadpool(workspace.uploads.begin, listing.purpose, listing.sizes))


@with_workspace
async def _write(request: Request, workspace: Workspace) -> Response:
    from scenetext_core.workspace.uploads import CHUNK_BYTES

    id, number, chunk = *request.path_params.values(), await body_of(request, CHUNK_BYTES)
    await run_in_threadpool(workspace.uploads.write, id, number, chunk)
    return Response()


@with_workspace
async def _end(request: Request, workspace: Workspace) -> Response:
    if not workspace.uploads.records.get(id := request.path_params["id"]):
        raise KeyError(id)
    await run_in_threadpool(workspace.uploads.change, id, is_over=True)
    return Response()


@with_workspace
async def _save(request: Request, workspace: Workspace) -> Response:
    from scenetext_core.workspace import archive

    headers = {
        "content-disposition": f'attachment; filename="{archive.FILE_NAME}"',
        "cache-control": "no-store",
    }
    await run_in_threadpool(archive.members, workspace)
    return StreamingResponse(archive.save(workspace), media_type="application/zip", headers=headers)


async def body_of(request: Request, limit: int) -> bytes:
    body = bytearray()
    async for piece in request.stream():
        body += piece
        if len(body) > limit:
            raise InputError("That is more than can be sent at once.")
    return bytes(body)


ROUTES = [
    Route("/workspace/uploads", _begin, methods=["POST"]),
    Route("/workspace/uploads/{id}/end", _end, methods=["POST"]),
    Route("/workspace/uploads/{id}/{number:int}", _write, methods=["PUT"]),
    Route("/workspace/file", _save, methods=["POST"]),
]
