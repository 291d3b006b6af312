"""Registering clients, and giving and revoking their tokens."""

import hmac
from collections.abc import Mapping
from typing import Any

from psycopg.rows import DictRow

from ai_workspace.api.errors import NotFound
from ai_workspace.common.briefing import one_line
from ai_workspace.common.client import Json
from workspace_gateway.auth.oauth import rules, store
from workspace_gateway.auth.oauth.rules import OAuthError
from workspace_gateway.auth.tokens import digest, new_secret
from workspace_gateway.hub import Hub

Form = Mapping[str, str]

_MAX_REDIRECTS = 10
_MAX_NAME_CHARACTERS = 80


def public_url(hub: Hub) -> str:
    if not hub.settings.public_url:
        raise NotFound("OAuth is off. The owner turns it on by setting AIW_PUBLIC_URL.")
    return hub.settings.public_url


async def register(hub: Hub, metadata: Any) -> Json:
    if not isinstance(metadata, dict):
        raise OAuthError("invalid_client_metadata", "Send the client's metadata as a JSON object.")
    uris, method = metadata.get("redirect_uris"), metadata.get("token_endpoint_auth_method") or "client_secret_basic"
    if not isinstance(uris, list) or not 0 < len(uris) <= _MAX_REDIRECTS:
        raise OAuthError("invalid_redirect_uri", f"Give 1 to {_MAX_REDIRECTS} redirect_uris.")
    if not all(isinstance(uri, str) and rules.is_allowed_redirect(uri, hub.settings.oauth_redirects) for uri in uris):
        raise OAuthError(
            "invalid_redirect_uri", "This redirect is not allowed. The owner can add it to AIW_OAUTH_REDIRECTS."
        )
    if method not in rules.AUTH_METHODS:
        raise OAuthError(
            "invalid_client_metadata", f"Use one of these to authenticate: {', '.join(rules.AUTH_METHODS)}."
        )
    name = client_name(metadata, uris)
    secret = None if method == "none" else new_secret()
    client = await store.add_client(hub.pool, name, uris, secret)
    return {
        "client_id": client["id"],
        "client_id_issued_at": int(client["created_at"].timestamp()),
        **({"client_secret": secret, "client_secret_expires_at": 0} if secret else {}),
        "client_name": name,
        "redirect_uris": uris,
        "token_endpoint_auth_method": method,
        "grant_types": ["authorization_code", "refresh_token"],
        "response_types": ["code"],
    }


def client_name(metadata: Json, uris: list[str]) -> str:
    return one_line(str(metadata.get("client_name") or "")[:_MAX_NAME_CHARACTERS]) or rules.destination(uris[0])


async def authenticate(hub: Hub, client_id: str, secret: str) -> DictRow:
    client = await store.find_client(hub.pool, client_id)
    if client and (not client["secret_digest"] or hmac.compare_digest(client["secret_digest"], digest(secret))):
        return client
    raise OAuthError("invalid_client", "The client is unknown, or its secret is wrong. Register again.", 401)


async def give_tokens(hub: Hub, client: DictRow, form: Form) -> Json:
    exchanges = {"authorization_code": _exchange_code, "refresh_token": _refresh}
    if form.get("grant_type") not in exchanges:
        raise OAuthError("unsupported_grant_type", "Use authorization_code or refresh_token.")
    rules.check_resource(form.get("resource"), public_url(hub))
    pair, scopes = await exchanges[form["grant_type"]](hub, client, form)
    return {
        "access_token": pair.access,
        "token_type": "Bearer",
        "expires_in": int(store.ACCESS_LIFETIME.total_seconds()),
        "refresh_token": pair.refresh,
        "scope": " ".join(scopes),
    }


async def revoke(hub: Hub, client: DictRow, form: Form) -> None:
    """Either kind of token ends the whole grant. An unknown one is no error (RFC 7009)."""
    if found := await store.find_token(hub.pool, _required(form, "token"), client["id"]):
        await store.end_grant(hub.pool, found["token_id"])


async def _exchange_code(hub: Hub, client: DictRow, form: Form) -> tuple[store.Pair, list[str]]:
    verifier = _required(form, "code_verifier")
    code = await store.spend_code(hub.pool, _required(form, "code"), client["id"])
    if code and code["uses"] > 1:
        await store.end_grant(hub.pool, code["token_id"])
        raise OAuthError("invalid_grant", "This code was used before, so its tokens are revoked. Connect again.")
    if not code or not code["is_live"] or code["resource"] != rules.resource_of(public_url(hub)):
        raise OAuthError("invalid_grant", "This code is unknown or has expired. Connect again.")
    if not rules.proves(verifier, code["challenge"]):
        raise OAuthError("invalid_grant", "The code_verifier does not match the challenge. Connect again.")
    if (form.get("redirect_uri") or code["redirect_uri"]) != code["redirect_uri"]:
        raise OAuthError("invalid_grant", "Send the redirect_uri that the code was given for.")
    return await store.add_grant(hub.pool, code, vendor=rules.destination(code["redirect_uri"])), code["scopes"]


async def _refresh(hub: Hub, client: DictRow, form: Form) -> tuple[store.Pair, list[str]]:
    token = _required(form, "refresh_token")
    found = await store.find_token(hub.pool, token, client["id"])
    if not found or found["kind"] != "refresh" or found["resource"] != rules.resource_of(public_url(hub)):
        raise OAuthError("invalid_grant", "This refresh token is unknown, expired or revoked. Connect again.")
    if pair := await store.rotate(hub.pool, token):
        return pair, found["scopes"]
    # Two parties hold this token, and there is no telling which is the client.
    await store.end_grant(hub.pool, found["token_id"])
    raise OAuthError("invalid_grant", "This refresh token was used before, so the grant is revoked. Connect again.")


def _required(form: Form, name: str) -> str:
    if not form.get(name):
        raise OAuthError("invalid_request", f"Add {name}: it is required.")
    return form[name]
