import re

import pytest

from tests.dashboard.support import csrf_of, gateway_database, signed_in, visitor
from tests.support.hub import Hub, fresh
from workspace_gateway.dashboard import routes

PAGES = ["/", "/topics", "/search", "/documents", "/operations", "/access", "/access/audit", "/live/runs", "/flower/"]


@pytest.mark.parametrize("path", PAGES)
def test_a_page_opens_only_to_the_owner(hub, path):
    assert visitor(hub).get(path).headers["Location"].startswith("/sign-in?next=")
    assert Hub(hub.stack, "").http.get(path).status_code == 401
    assert hub.agent(scopes=["admin", "memory:read", "documents:read"]).http.get(path).status_code == 403
    assert hub.http.get(path).status_code == 200
    assert signed_in(hub).get(path).status_code == 200


def test_only_the_owner_token_signs_in(hub):
    for token in ("", "틀린 토큰", hub.agent(scopes=["admin"]).token):
        reply = visitor(hub).post("/sign-in", data={"token": token})
        assert (reply.status_code, list(reply.cookies)) == (401, [])
    cookie = visitor(hub).post("/sign-in", data={"token": f" {hub.token}\n"}).headers["Set-Cookie"]
    assert "HttpOnly" in cookie and "SameSite=lax" in cookie and "Secure" not in cookie and hub.token not in cookie


def test_signing_in_leads_only_to_this_server(hub):
    def after(wanted):
        return visitor(hub).post("/sign-in", data={"token": hub.token, "next": wanted}).headers["Location"]

    assert after("/search?q=a%26b") == "/search?q=a%26b"
    for elsewhere in ("https://example.com", "//example.com", "/\\example.com", "/\t/example.com", "example.com", ""):
        assert after(elsewhere) == "/"


def test_a_cookie_does_not_open_the_api(hub):
    client = signed_in(hub)
    form = {"csrf": csrf_of(client)}
    for method, path in (("GET", "/api/v1/topics"), ("POST", "/api/v1/tokens"), ("POST", "/mcp"), ("POST", "/mcp/")):
        assert client.request(method, path, data=form).status_code == 401, path


def test_every_form_needs_its_own_sessions_csrf_token(hub):
    client, another = signed_in(hub), csrf_of(signed_in(hub))
    posted = {route.path for pages in routes.PAGES for route in pages.router.routes if "POST" in route.methods}
    assert len(posted) > 15
    for path in posted - {"/sign-in", "/preferences", "/flower/{path:path}"}:
        for form in ({}, {"csrf": another}, {"csrf": "토큰"}):
            assert client.post(re.sub(r"\{\w+\}", "x", path), data=form).status_code == 403, path
    note = {"csrf": csrf_of(client), "topic": fresh(), "text": "Ours"}
    assert client.post("/topics", data=note, headers={"Origin": "https://elsewhere.example"}).status_code == 403
    assert client.post("/topics", data=note, headers={"Origin": hub.stack.url}).status_code == 303


def test_flower_takes_basic_and_a_sessions_own_posts(hub):
    stranger, client = Hub(hub.stack, "").http, signed_in(hub)
    assert stranger.get("/flower/", auth=("anyone", hub.token)).status_code == 200
    assert stranger.get("/flower/", auth=("anyone", "wrong")).headers["WWW-Authenticate"].startswith("Basic")
    assert stranger.get("/", auth=("anyone", hub.token)).status_code == 401
    assert client.post("/flower/tasks/datatable").status_code == 403
    assert client.post("/flower/tasks/datatable", headers={"Origin": hub.stack.url}).status_code not in (401, 403)


def test_pages_allow_nothing_inline_or_from_elsewhere(hub):
    for path in ("/", "/sign-in", "/docs", "/no-such-page"):
        headers = hub.http.get(path, headers={"Accept": "text/html"}).headers
        sources = set(re.findall(r" ([^ ;]+)(?=;|$)", headers["Content-Security-Policy"]))
        assert (sources, headers["Cache-Control"]) == ({"'none'", "'self'"}, "no-store")


def test_signing_out_ends_the_session_on_the_server(hub):
    first, second, third = signed_in(hub), signed_in(hub), signed_in(hub)
    copy = visitor(hub)
    copy.cookies.update(first.cookies)
    first.post("/sign-out", data={"csrf": csrf_of(first)})
    assert [each.get("/new-topic").status_code for each in (copy, second)] == [303, 200]
    second.post("/sign-out", data={"csrf": csrf_of(second), "everywhere": "yes"})
    assert third.get("/new-topic").status_code == 303


def test_a_session_expires(hub):
    client = signed_in(hub)
    with gateway_database(hub) as database:
        database.execute("UPDATE sessions SET expires_at = expires_at - interval '30 days'")
    assert client.get("/new-topic").status_code == 303


def test_bad_addresses_get_a_page_that_says_so(hub):
    statuses = {
        "/topics/%00": 404,
        "/topics/---": 404,
        "/items/zz": 404,
        "/handoffs/zz": 404,
        "/documents/zz": 404,
        "/static/..%2fassets.py": 404,
        "/topics?page=0": 422,
        "/topics?stage=x": 422,
        "/documents?reason=x": 422,
        "/access/audit?who=%00": 422,
        "/search?q=%00": 200,
        "/search?q=" + "a" * 3000: 200,
        "/documents?path=%00": 200,
        "/topics?page=20000&notice=x": 200,
    }
    client = signed_in(hub)
    replies = {path: client.get(path) for path in statuses}
    assert {path: reply.status_code for path, reply in replies.items()} == statuses
    assert all("<main" in reply.text for reply in replies.values())
