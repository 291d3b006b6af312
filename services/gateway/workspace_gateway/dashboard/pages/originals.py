"""A document's pictures and its own bytes. Neither is ever a page of ours."""

import asyncio
import base64
import re
import unicodedata
from collections.abc import AsyncIterator
from typing import Annotated
from urllib.parse import quote, unquote

import aiohttp
from fastapi import Depends, Response
from fastapi.responses import StreamingResponse

from ai_workspace.api.base import parse
from ai_workspace.api.documents import READ_SECONDS
from ai_workspace.api.errors import Unavailable
from ai_workspace.api.library import DRAW_PAGE, FILENAME_HEADER, ORIGINAL_PATH, NamedFile
from ai_workspace.common.client import read_reply
from ai_workspace.common.server.logs import REQUEST_ID_HEADER, request_id
from workspace_gateway.api.calls import ask
from workspace_gateway.auth.caller import Call
from workspace_gateway.web.browser import Owner
from workspace_gateway.web.page import page_router

router = page_router()

_INERT = {
    "X-Content-Type-Options": "nosniff",
    "Content-Security-Policy": "sandbox; default-src 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_KEPT = {"Cache-Control": "private, max-age=2592000, immutable"}
# Search draws one page at a time. A browser's other requests wait here, where they hold none of its threads.
_drawing = asyncio.Semaphore(2)


@router.get("/documents/{artifact_id}/thumbnail")
async def thumbnail(call: Owner, artifact_id: str, v: str = "") -> Response:
    return await _image(call, v, artifact_id=artifact_id, thumbnail=True)


@router.get("/documents/{artifact_id}/pages/{page}")
async def page_image(call: Owner, artifact_id: str, page: int, v: str = "") -> Response:
    return await _image(call, v, artifact_id=artifact_id, page=page)


async def _image(call: Call, stamp: str, **wanted: object) -> Response:
    """A browser keeps it only under the address that names its content."""
    async with _drawing:
        picture = None if await call.request.is_disconnected() else await ask(call, DRAW_PAGE, **wanted)
    if not picture or not picture.data:
        return Response(status_code=204, headers=_INERT)
    headers = _INERT | _KEPT if stamp and stamp == picture.stamp else _INERT
    return Response(base64.b64decode(picture.data), media_type="image/jpeg", headers=headers)


async def _from_search(call: Owner, artifact_id: str) -> AsyncIterator[aiohttp.ClientResponse]:
    """Open until the answer has been sent, or the browser has gone."""
    search, secret = call.hub.search, call.hub.settings.internal_secret
    try:
        reply = await search.session.post(
            search.url + ORIGINAL_PATH,
            json=parse(NamedFile, {"artifact_id": artifact_id}).model_dump(),
            headers={"Authorization": f"Bearer {secret}", REQUEST_ID_HEADER: request_id.get()},
            timeout=aiohttp.ClientTimeout(sock_connect=2, sock_read=READ_SECONDS),
        )
    except (aiohttp.ClientError, TimeoutError):
        raise Unavailable.service(search.name) from None
    async with reply:
        if reply.status != 200:
            read_reply(reply.status, await reply.read(), otherwise=Unavailable.service(search.name))
        yield reply


@router.get("/documents/{artifact_id}/original")
async def download_original(source: Annotated[aiohttp.ClientResponse, Depends(_from_search)]) -> Response:
    headers = {
        "Content-Disposition": _attachment(unquote(source.headers[FILENAME_HEADER])),
        "Content-Length": source.headers["Content-Length"],
    }
    return StreamingResponse(source.content.iter_any(), headers=_INERT | headers, media_type="application/octet-stream")


def _attachment(filename: str) -> str:
    """Without the characters that could end the header, name a folder, or turn `fdp.exe` round."""
    name = "".join("_" if char in "/\\" or unicodedata.category(char)[0] == "C" else char for char in filename)
    plain = re.sub(r"[^A-Za-z0-9 .()_-]", "_", name)
    return f"attachment; filename=\"{plain}\"; filename*=UTF-8''{quote(name, safe='')}"
