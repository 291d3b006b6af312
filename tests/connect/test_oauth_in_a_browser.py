"""The official SDK's OAuth client, with the owner at a real browser."""

import os
import shutil
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import httpx2
import pytest
from mcp import Client
from mcp.client.auth import OAuthClientProvider
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.auth import AuthorizationCodeResult, OAuthClientMetadata
from playwright.async_api import async_playwright, expect

from tests.connect.oauth_app import sql
from tests.support.hub import Hub, fresh

expect.set_options(timeout=60_000)


class Storage:
    tokens = client = None

    async def get_tokens(self):
        return self.tokens

    async def set_tokens(self, tokens):
        self.tokens = tokens

    async def get_client_info(self):
        return self.client

    async def set_client_info(self, client):
        self.client = client


@pytest.fixture
def callback():
    class Landing(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response_only(200)
            self.send_header("Content-Type", "text/plain")
            self.end_headers()
            self.wfile.write(b"Connected")

    with ThreadingHTTPServer(("127.0.0.1", 0), Landing) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{server.server_port}/callback"
        server.shutdown()


@pytest.fixture
async def page():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Install chromium to test consent in a browser.")
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=chromium)
        page = await browser.new_page(locale="en")
        page.set_default_timeout(60_000)
        yield page
        await browser.close()


@pytest.mark.anyio
async def test_consent_a_refresh_after_a_restart_and_revocation(public_hub, page, callback):
    url, name, storage, consents = public_hub.stack.url, fresh(), Storage(), []

    async def owner_consents(address):
        await page.goto(address)
        await page.get_by_label("Owner token").fill(public_hub.token)
        await page.get_by_role("button", name="Sign in").click()
        await page.wait_for_url("**/consent?**")
        await expect(page.get_by_text("“<b>Notes</b>” asks to use this server")).to_be_visible()
        ticked = await page.locator("input:checked").evaluate_all("boxes => boxes.map(box => box.name)")
        consents.append(ticked)
        await page.get_by_label("Name of the agent").fill(name)
        await page.get_by_label("Write and correct memory").check()
        await page.get_by_role("button", name="Allow").click()
        await page.wait_for_url(f"{callback}?**")

    async def code_from_the_browser():
        return AuthorizationCodeResult(**dict(parse_qsl(urlsplit(page.url).query)))

    metadata = OAuthClientMetadata(client_name="<b>Notes</b>", redirect_uris=[callback])
    auth = OAuthClientProvider(f"{url}/mcp", metadata, storage, owner_consents, code_from_the_browser)

    async def call(tool, **arguments):
        async with (
            httpx2.AsyncClient(auth=auth, timeout=90, trust_env=False) as http,
            Client(streamable_http_client(f"{url}/mcp", http_client=http)) as client,
        ):
            return (await client.call_tool(tool, arguments)).structured_content

    assert (await call("workspace_remember", topic=name, status=["연결됨"]))["ok"]
    first = storage.tokens

    with public_hub.without("gateway"):
        sql(public_hub, "UPDATE oauth_tokens SET expires_at = expires_at - interval '61 minutes'")
        auth.context.token_expiry_time = time.time() - 1
    [status] = (await call("workspace_recall", query=name))["results"][0]["status"]
    assert (status["text"], status["by"]) == ("연결됨", name)
    assert storage.tokens.refresh_token != first.refresh_token
    assert consents == [["memory:read", "documents:read"]]

    await page.goto(f"{url}/access")
    grant = page.locator("#tokens li", has_text=name)
    await expect(grant).to_contain_text("OAuth: <b>Notes</b>")
    await grant.locator("summary").click()
    await grant.get_by_role("button").click()
    await expect(page.get_by_role("status")).to_contain_text("The token is revoked.")
    assert Hub(public_hub.stack, storage.tokens.access_token).http.post("/mcp", json={}).status_code == 401
