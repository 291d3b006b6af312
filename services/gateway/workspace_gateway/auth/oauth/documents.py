"""Clients whose id is the address of their own metadata, and which so need not register."""

import json
import re
from datetime import UTC, datetime, timedelta

from psycopg.rows import DictRow

from ai_workspace.api.client_documents import FETCH_CLIENT_DOCUMENT, ClientDocument
from ai_workspace.api.errors import InvalidRequest, Unavailable
from workspace_gateway.auth.oauth import rules, store
from workspace_gateway.auth.oauth.service import client_name
from workspace_gateway.hub import Hub

# Plain path segments only, so that every parser of addresses agrees on the site.
_ADDRESS = re.compile(r"(https?://[a-z0-9.:\[\]-]{1,200})(?:/[\w~-][\w.~-]{0,99}){1,8}", re.ASCII)
_FRESH_FOR = timedelta(hours=1)


async def client_asking(hub: Hub, client_id: str) -> DictRow | None:
    """A registered client, or one whose document is on a site that the owner allows."""
    known = await store.find_client(hub.pool, client_id)
    if "://" not in client_id:
        return known
    address = _ADDRESS.fullmatch(client_id)
    if not address or address[1] not in hub.settings.oauth_client_sites:
        raise InvalidRequest("This app's site is not allowed. The owner can add it to AIW_OAUTH_CLIENT_SITES.")
    if known and datetime.now(UTC) - known["created_at"] < _FRESH_FOR:
        return known
    try:
        return await _fetched(hub, client_id)
    except Unavailable:
        if not known:
            raise
        return known


async def _fetched(hub: Hub, url: str) -> DictRow:
    operation = FETCH_CLIENT_DOCUMENT
    body = json.dumps({"actor": {"name": "gateway"}, "request": {"url": url}})
    answer = await hub.upstream(operation).post(operation.path, body, timeout=operation.timeout)
    document = answer.read(ClientDocument).document
    if document.get("client_id") != url:
        raise InvalidRequest("The app's description is of another app.")
    # ChatGPT's names one method that it prefers, and lists all that it can use.
    methods = document.get("token_endpoint_auth_methods_supported") or [
        document.get("token_endpoint_auth_method", "none")
    ]
    if not isinstance(methods, list) or "none" not in methods:
        raise InvalidRequest("The app signs in by a method that this server does not have.")
    listed = document.get("redirect_uris")
    uris = [
        uri
        for uri in (listed if isinstance(listed, list) else ())
        if isinstance(uri, str) and rules.is_allowed_redirect(uri, hub.settings.oauth_redirects)
    ]
    if not uris:
        raise InvalidRequest("None of the app's redirects is allowed. The owner can add one to AIW_OAUTH_REDIRECTS.")
    return await store.add_client(hub.pool, client_name(document, uris), uris, None, client_id=url)
