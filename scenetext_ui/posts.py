"""The routes that take label edits and notes as they are made, and the one that exports labels.

Edits do not travel with a run of the page: that would cost one for each, and a change of page could drop it.
"""

import json
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse
from starlette.routing import Route

from scenetext_ui.transfers import body_of, with_workspace

if TYPE_CHECKING:
    from scenetext_core.workspace.workspace import Workspace

_MAX_BYTES = 16 * 2**20


def _taking_json(answer: Callable[[Workspace, Any], object]) -> Callable[[Request], Awaitable[Response]]:
    @with_workspace
    async def handler(request: Request, workspace: Workspace) -> Response:
        answered = await run_in_threadpool(answer, workspace, json.loads(await body_of(request, _MAX_BYTES)))
        return Response(json.dumps(answered), media_type="application/json")

    return handler


# Their modules are slow to import, which would hold up the server's start.
@_taking_json
def _edits(workspace: Workspace, sent: Any) -> object:
    from scenetext_ui.label import saving

    return saving.answer(workspace, sent)


@_taking_json
def _notes(workspace: Workspace, sent: Any) -> object:
    from scenetext_ui.report import notes

    return notes.answer(workspace, sent)


@with_workspace
async def _export(request: Request, workspace: Workspace) -> Response:
    from scenetext_core.datasets.label_writing import LABEL_WRITERS, zipped_set
    from scenetext_core.workspace.labeled import labeled_set

    if (format := request.path_params["format"]) not in LABEL_WRITERS:
        raise KeyError(format)
    photos = (await run_in_threadpool(labeled_set, workspace, with_characters=True)).photos
    pieces = zipped_set(photos, format, with_photos="photos" in request.query_params)
    headers = {"content-disposition": f'attachment; filename="labels-{format.lower()}.zip"'}
    return StreamingResponse(pieces, media_type="application/zip", headers=headers)


ROUTES = [
    Route("/workspace/edits", _edits, methods=["POST"]),
    Route("/workspace/notes", _notes, methods=["POST"]),
    Route("/workspace/labels/{format}", _export, methods=["POST"]),
]
