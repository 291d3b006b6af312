"""An OAuth client that makes each request by hand, so that a test can get any of them wrong."""

import base64
import re
import secrets
from hashlib import sha256
from urllib.parse import parse_qsl, urlsplit

import httpx2
import psycopg

from tests.support.hub import Hub, fresh
from workspace_gateway.settings import GatewaySettings

CHATGPT = "https://chatgpt.com/connector_platform_oauth_redirect"


def browser(hub):
    """It follows no redirect, so nothing is ever sent to a client's real address."""
    return httpx2.Client(base_url=hub.stack.url, headers={"Accept": "text/html"}, trust_env=False, timeout=60)


def sql(hub, statement):
    """For moving time on, and for seeing what is stored."""
    settings = GatewaySettings(
        secrets_dir=hub.stack.home.secrets / "gateway", database_url=hub.stack.layout.url("postgres")
    )
    with psycopg.connect(settings.conninfo) as connection:
        cursor = connection.execute(statement)
        return cursor.fetchall() if cursor.description else None


def answer_in(reply):
    assert reply.status_code == 303, reply.text
    return dict(parse_qsl(urlsplit(reply.headers["Location"]).query))


class App:
    def __init__(self, hub, owner, redirect=CHATGPT, **metadata):
        self.hub, self.owner, self.redirect, self.name = hub, owner, redirect, fresh()
        self.http, self.verifier = Hub(hub.stack, "").http, secrets.token_urlsafe(48)
        metadata = {"redirect_uris": [redirect], "token_endpoint_auth_method": "none"} | metadata
        reply = self.http.post("/register", json=metadata)
        assert reply.status_code == 201, reply.text
        self.id, self.secret = reply.json()["client_id"], reply.json().get("client_secret")

    def authorize(self, **changes):
        query = {
            "response_type": "code",
            "client_id": self.id,
            "redirect_uri": self.redirect,
            "state": "상태 &=1",
            "code_challenge": base64.urlsafe_b64encode(sha256(self.verifier.encode()).digest()).decode().rstrip("="),
            "code_challenge_method": "S256",
            "resource": f"{self.hub.stack.url}/mcp",
        } | changes
        return self.owner.get("/authorize", params={name: value for name, value in query.items() if value is not None})

    def consent(self, form=None, **changes):
        address = self.authorize(**changes).headers["Location"]
        assert address.startswith("/consent?"), address
        csrf = re.search(r'name="csrf" value="(\w+)"', self.owner.get(address).text)[1]
        sent = {"csrf": csrf, "decision": "allow", "name": self.name, "memory:read": "on"} | (form or {})
        return self.owner.post(address, data=sent)

    def code(self, **changes):
        return answer_in(self.consent(**changes))["code"]

    def exchange(self, code, **changes):
        form = {"grant_type": "authorization_code", "code": code, "code_verifier": self.verifier}
        return self.post("/token", **form | {"redirect_uri": self.redirect} | changes)

    def tokens(self, **changes):
        reply = self.exchange(self.code(**changes))
        assert reply.status_code == 200 and reply.headers["Cache-Control"] == "no-store", reply.text
        return reply.json()

    def refresh(self, tokens, **changes):
        return self.post("/token", grant_type="refresh_token", refresh_token=tokens["refresh_token"], **changes)

    def post(self, path, **form):
        return self.http.post(path, data={"client_id": self.id} | form)

    def works(self, tokens):
        ping = {"jsonrpc": "2.0", "id": 1, "method": "ping"}
        status = self.http.post(
            "/mcp", json=ping, headers={"Authorization": f"Bearer {tokens['access_token']}"}
        ).status_code
        assert status in (200, 401)
        return status == 200
