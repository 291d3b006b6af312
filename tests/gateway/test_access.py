import re

import httpx2
import psycopg
import pytest

from ai_workspace.api.tokens import ALL_SCOPES
from tests.support.hub import Hub, fresh
from workspace_gateway.api.calls import OPERATIONS
from workspace_gateway.app import API_ROUTERS, ROOT_ROUTERS
from workspace_gateway.settings import GatewaySettings
from workspace_memory.settings import MemorySettings

TOOLS = [operation for operation in OPERATIONS if operation.tool]
PING = {"jsonrpc": "2.0", "id": 1, "method": "ping"}


@pytest.fixture(scope="module")
def routes(hub):
    """Every API route with the scopes that it declares, so that a new one is tested without being listed here."""
    spec = Hub(hub.stack, "").http.get("/openapi.json").json()
    return [
        (method, re.sub(r"\{.*?\}", "x", path), next(iter(route["security"][0].values())))
        for path, methods in spec["paths"].items()
        for method, route in methods.items()
        if path.startswith("/api/")
    ]


@pytest.fixture(scope="module")
def lacking(hub):
    return {scope: hub.agent(scopes=ALL_SCOPES - {scope}) for scope in ALL_SCOPES}


def settings_of(hub, kind):
    return kind(database_url=hub.stack.layout.url("postgres"), secrets_dir=hub.stack.home.secrets / kind.service)


@pytest.mark.parametrize("token", ["", "wrong"])
def test_no_route_opens_without_a_valid_token(hub, routes, token):
    stranger = Hub(hub.stack, token)
    for method, path, _ in [*routes, ("POST", "/mcp", []), ("GET", "/api/v1/unknown", [])]:
        reply = stranger.http.request(method, path, content="{broken")
        assert (reply.status_code, reply.json()["code"]) == (401, "unauthorized"), path


def test_every_route_and_tool_needs_its_scope(routes, lacking):
    assert [path for _, path, scopes in routes if not scopes] == ["/api/v1/health", "/api/v1/whoami"]
    for method, path, scopes in routes:
        for scope in scopes:
            assert lacking[scope].http.request(method, path, json={}).status_code == 403, path
    for tool in TOOLS:
        for scope in tool.scopes:
            agent = lacking[scope]
            assert tool.name not in [each["name"] for each in agent.rpc("tools/list")["tools"]]
            assert agent.attempt(tool.name)["code"] == "not_allowed"


@pytest.mark.parametrize("scope", sorted(ALL_SCOPES))
def test_one_scope_opens_nothing_but_its_own(hub, routes, scope):
    agent = hub.agent(scopes=[scope])
    for method, path, scopes in routes:
        if not set(scopes) <= {scope}:
            assert agent.http.request(method, path, json={}).status_code == 403, path
    its_own = {"workspace_health", *(tool.name for tool in TOOLS if tool.scopes == (scope,))}
    its_own |= {"search", "fetch"} if scope in ("memory:read", "documents:read") else set()
    assert {each["name"] for each in agent.rpc("tools/list")["tools"]} == its_own
    for tool in TOOLS:
        assert (agent.attempt(tool.name).get("code") == "not_allowed") == (tool.name not in its_own), tool.name


def test_no_route_is_left_out_of_the_spec(routes):
    """The tests above find the routes there."""
    assert len(routes) == sum(len(router.routes) for router in API_ROUTERS)


def test_every_page_and_form_is_the_owners_apart_from_these(hub):
    agent, opened = hub.agent(scopes=ALL_SCOPES), set()
    for route in (route for router in ROOT_ROUTERS for route in router.routes):
        for method in route.methods:
            reply = agent.http.request(method, re.sub(r"\{.*?\}", "x", route.path))
            if reply.status_code != 403 and reply.headers.get("Location") != f"{route.path}/":
                opened.add(route.path.split("/")[1])
    public = {"healthz", "livez", "docs", "connect.md", "static", "sign-in", "preferences"}
    assert opened == public | {".well-known", "authorize", "token", "register", "revoke"}


def test_a_token_is_shown_once_kept_as_a_hash_and_stops_when_revoked(hub):
    agent = hub.agent(vendor="Example AI", capabilities=["browser"])
    agent.api("GET", "/health")
    [listed] = [row for row in hub.api("GET", "/tokens")["results"] if row["name"] == agent.name]
    assert listed["last_used_at"] and listed["capabilities"] == ["browser"] and agent.token not in str(listed)
    with psycopg.connect(settings_of(hub, GatewaySettings).conninfo) as connection:
        assert agent.token[4:] not in str(connection.execute("SELECT tokens::text FROM tokens").fetchall())
    hub.api("DELETE", f"/tokens/{listed['id']}")
    assert agent.request("GET", "/health").status_code == 401


@pytest.mark.parametrize(
    ("field", "value"), [("name", "Owner"), ("name", "any"), ("name", "a\nb"), ("scopes", []), ("scopes", ["root"])]
)
def test_a_bad_token_request_names_its_field(hub, field, value):
    reply = hub.request("POST", "/tokens", {"name": fresh(), "scopes": ["memory:read"]} | {field: value})
    assert (reply.status_code, reply.json()["field"]) == (422, field)


@pytest.mark.parametrize(
    ("origin", "status"),
    [(None, 200), ("http://nas.lan:8765", 200), ("http://nas.lan:9000", 403), ("null", 403), ("http://[", 403)],
)
def test_any_host_is_accepted_but_no_foreign_origin(hub, origin, status):
    headers = {"Host": "nas.lan:8765"} | ({"Origin": origin} if origin else {})
    assert hub.http.post("/mcp", json=PING, headers=headers).status_code == status
    assert hub.http.get("/api/v1/topics", headers=headers).status_code == status


def test_flower_is_for_the_owner_with_the_token_as_bearer_or_basic_password(hub):
    browser = Hub(hub.stack, "").http
    page = browser.get("/flower/", auth=("anyone", hub.token))
    stylesheet = re.search(r'href="(/flower/static/[^"]+\.css[^"]*)"', page.text)[1]
    assert hub.http.get(stylesheet).headers["Content-Type"].startswith("text/css")
    assert browser.get("/flower/").headers["WWW-Authenticate"].startswith("Basic")
    assert hub.agent(scopes=ALL_SCOPES).http.get("/flower/").status_code == 403
    assert browser.get("/api/v1/topics", auth=("anyone", hub.token)).status_code == 401


@pytest.mark.parametrize(
    ("service", "path"), [("memory", "/status"), ("search", "/status"), ("worker", "/runs"), ("flower", "/flower/")]
)
def test_inner_services_do_not_take_even_the_owner_token(hub, service, path):
    assert httpx2.get(hub.stack.layout.url(service) + path, headers=hub.headers, trust_env=False).status_code == 401


def test_a_service_cannot_read_anothers_tables(hub):
    with (
        psycopg.connect(settings_of(hub, MemorySettings).conninfo) as connection,
        pytest.raises(psycopg.errors.InsufficientPrivilege),
    ):
        connection.execute("SELECT FROM gateway.tokens")
