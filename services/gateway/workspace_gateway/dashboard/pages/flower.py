import base64

import aiohttp
from fastapi import Request, Response
from fastapi.responses import RedirectResponse
from yarl import URL

from ai_workspace.api.errors import NotAllowed, Unavailable
from workspace_gateway.web.browser import READING_METHODS, owner_call, session_of
from workspace_gateway.web.page import page_router

router = page_router()

_SENT_ON = ("Accept", "Content-Type", "If-None-Match", "If-Modified-Since")
_SENT_BACK = ("Content-Type", "Location", "ETag", "Last-Modified")


@router.get("/flower")
async def add_slash() -> Response:
    return RedirectResponse("/flower/")


@router.api_route("/flower/{path:path}", methods=["GET", "POST"])
async def flower(request: Request) -> Response:
    call = owner_call(request)
    # Flower's scripts know nothing of our CSRF token. The guard has refused any Origin but ours.
    if session_of(request) and request.method not in READING_METHODS and "Origin" not in request.headers:
        raise NotAllowed("Send this from Flower's own page, or with the owner token.")
    settings = call.hub.settings
    target = request.scope["raw_path"] + b"?" + request.scope["query_string"]
    credentials = base64.b64encode(f"owner:{settings.secret('flower_password')}".encode()).decode()
    headers = {name: request.headers[name] for name in _SENT_ON if name in request.headers}
    try:
        async with call.hub.http.request(
            request.method,
            URL(settings.flower_url + target.decode("latin-1"), encoded=True),
            headers=headers | {"Authorization": f"Basic {credentials}"},
            data=await request.body() or None,
            allow_redirects=False,
            timeout=aiohttp.ClientTimeout(total=15),
        ) as reply:
            kept = {name: reply.headers[name] for name in _SENT_BACK if name in reply.headers}
            return Response(await reply.read(), reply.status, kept | {"X-Frame-Options": "DENY"})
    except (aiohttp.ClientError, TimeoutError):
        raise Unavailable.service("flower") from None
