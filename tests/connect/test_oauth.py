import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from ai_workspace.api.errors import SetupError
from tests.connect.client_site import running_site
from tests.connect.oauth_app import CHATGPT, App, answer_in, browser, sql
from tests.support.hub import Hub, fresh
from workspace_gateway.auth.oauth.routes import MAX_FAILURES, MAX_REGISTRATIONS
from workspace_gateway.settings import GatewaySettings


@pytest.fixture(scope="module")
def owner(public_hub):
    with browser(public_hub) as signed_in:
        assert signed_in.post("/sign-in", data={"token": public_hub.token}).status_code == 303
        yield signed_in


@pytest.fixture
def app(public_hub, owner):
    yield App(public_hub, owner)
    sql(public_hub, "DELETE FROM attempts")


def refusal(reply):
    return reply.status_code, reply.json().get("error")


def test_discovery_tells_a_client_all_it_needs(app):
    url = app.hub.stack.url
    challenge = app.http.post("/mcp", json={}).headers["WWW-Authenticate"]
    assert f'resource_metadata="{url}/.well-known/oauth-protected-resource/mcp"' in challenge
    assert 'scope="memory:read memory:write documents:read"' in challenge
    for path in ("", "/mcp"):
        resource = app.http.get(f"/.well-known/oauth-protected-resource{path}").json()
        assert (resource["resource"], resource["authorization_servers"]) == (f"{url}/mcp", [url])
        assert "memory:write" in resource["scopes_supported"]
    server = app.http.get("/.well-known/oauth-authorization-server").json()
    assert (server["issuer"], server["code_challenge_methods_supported"]) == (url, ["S256"])
    assert set(server["token_endpoint_auth_methods_supported"]) == {"none", "client_secret_post", "client_secret_basic"}
    assert server["client_id_metadata_document_supported"]


def test_the_tunnels_token_is_offered_no_oauth(public_hub):
    assert public_hub.agent().http.get("/.well-known/oauth-protected-resource/mcp").status_code == 404


def test_a_grant_has_the_owners_name_and_scopes_and_opens_only_mcp(app):
    answer = answer_in(app.consent({"memory:write": "on", "admin": "on"}, scope="admin"))
    assert (answer["state"], answer["iss"]) == ("상태 &=1", app.hub.stack.url)
    tokens = app.exchange(answer["code"]).json()
    assert tokens["scope"] == "memory:read memory:write"
    agent = Hub(app.hub.stack, tokens["access_token"])
    agent.tool("workspace_remember", topic=app.name, status=["Connected"])
    assert app.hub.tool("workspace_recall", query=app.name)["results"][0]["status"][0]["by"] == app.name
    assert agent.attempt("search_local", query="x")["code"] == "not_allowed"
    assert agent.request("GET", "/topics").status_code == 401
    assert not app.works({"access_token": tokens["refresh_token"]})


@pytest.mark.parametrize("changes", [{"scope": ""}, {"scope": "openid offline_access"}, {"resource": None}])
def test_what_real_clients_send_is_accepted(app, changes):
    registered = App(app.hub, app.owner, scope="openid offline_access")
    assert registered.works(registered.tokens(**changes))


def test_a_full_disk_locks_no_client_out(app):
    tokens = app.tokens()
    sql(
        app.hub,
        """CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE disk_full; END';
           CREATE TRIGGER no_room BEFORE UPDATE ON tokens FOR EACH ROW EXECUTE FUNCTION no_room()""",
    )
    try:
        assert app.works(tokens)
    finally:
        sql(app.hub, "DROP FUNCTION no_room CASCADE")


def test_a_reused_code_is_refused_and_revokes_its_tokens(app):
    code = app.code()
    tokens = app.exchange(code).json()
    assert app.works(tokens)
    assert refusal(app.exchange(code)) == (400, "invalid_grant")
    assert not app.works(tokens)


def test_a_replayed_refresh_token_is_refused_and_ends_the_grant(app):
    first = app.tokens()
    second = app.refresh(first).json()
    assert app.works(first) and app.works(second) and second["refresh_token"] != first["refresh_token"]
    sql(app.hub, "UPDATE oauth_tokens SET spent_at = spent_at - interval '4 minutes'")
    assert app.works(app.refresh(first).json())
    sql(app.hub, "UPDATE oauth_tokens SET spent_at = spent_at - interval '2 minutes'")
    assert refusal(app.refresh(first)) == (400, "invalid_grant")
    assert not app.works(second) and refusal(app.refresh(second)) == (400, "invalid_grant")


def test_of_exchanges_made_at_once_only_one_gets_tokens(app):
    code = app.code()
    with ThreadPoolExecutor(6) as pool:
        assert sorted(reply.status_code for reply in pool.map(app.exchange, [code] * 6)) == [200] + [400] * 5


def test_refreshes_made_at_once_all_end_with_working_tokens(app):
    with ThreadPoolExecutor(6) as pool:
        pairs = [reply.json() for reply in pool.map(app.refresh, [app.tokens()] * 6)]
    sql(app.hub, "UPDATE oauth_tokens SET spent_at = spent_at - interval '1 hour'")
    assert all(app.works(pair) and app.works(app.refresh(pair).json()) for pair in pairs)


@pytest.mark.parametrize(
    "origin", ["https://chatgpt.com", "https://claude.ai", "https://claude.com", "https://app.example"]
)
def test_a_hosted_client_connects_with_its_origin_and_reaches_nothing_else(app, origin):
    asking = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "authorization,mcp-method"}
    app.http.headers["Origin"] = origin
    for path in ("/mcp", "/register", "/token", "/revoke", "/.well-known/oauth-authorization-server"):
        preflight = app.http.options(path, headers=asking)
        assert (preflight.status_code, preflight.headers["Access-Control-Allow-Origin"]) == (200, origin)
        assert "mcp-method" in preflight.headers["Access-Control-Allow-Headers"]
        assert "Access-Control-Allow-Credentials" not in preflight.headers
        assert app.http.options(path, headers=asking | {"Origin": f"{origin}.other.example"}).status_code == 403
    challenge = app.http.post("/mcp", json={})
    assert challenge.status_code == 401 and "WWW-Authenticate" in challenge.headers["Access-Control-Expose-Headers"]
    assert app.http.post("/register", json={"redirect_uris": [CHATGPT]}).status_code == 201
    assert app.works(app.refresh(app.tokens()).json())
    for path in ("/api/v1/whoami", "/", "/consent", "/sign-in", "/flower/"):
        assert app.hub.http.get(path, headers={"Origin": origin}).status_code == 403


@pytest.mark.parametrize(
    ("changes", "error"),
    [
        ({"code_verifier": "v" * 43}, "invalid_grant"),
        ({"code_verifier": ""}, "invalid_request"),
        ({"resource": "https://other.example/mcp"}, "invalid_target"),
        ({"redirect_uri": "https://other.example/callback"}, "invalid_grant"),
        ({"grant_type": "client_credentials"}, "unsupported_grant_type"),
    ],
)
def test_a_wrong_exchange_is_refused(app, changes, error):
    assert refusal(app.exchange(app.code(), **changes)) == (400, error)


def test_codes_and_tokens_belong_to_one_client_and_one_resource(app):
    other, tokens = App(app.hub, app.owner), app.tokens()
    assert refusal(app.exchange(app.code(), client_id=other.id)) == (400, "invalid_grant")
    assert refusal(other.refresh(tokens)) == (400, "invalid_grant")
    assert refusal(app.refresh(tokens, resource="https://other.example/mcp")) == (400, "invalid_target")
    assert refusal(app.refresh({"refresh_token": tokens["access_token"]})) == (400, "invalid_grant")
    other.post("/revoke", token=tokens["access_token"])
    assert app.works(tokens)
    sql(app.hub, "UPDATE oauth_grants SET resource = 'https://earlier.example/mcp'")
    assert not app.works(tokens) and refusal(app.refresh(tokens)) == (400, "invalid_grant")


def test_codes_and_tokens_expire(app):
    code, tokens = app.code(), app.tokens()
    sql(app.hub, "UPDATE oauth_codes SET expires_at = expires_at - interval '6 minutes'")
    sql(app.hub, "UPDATE oauth_tokens SET expires_at = expires_at - interval '61 minutes'")
    assert refusal(app.exchange(code)) == (400, "invalid_grant") and not app.works(tokens)
    tokens = app.refresh(tokens).json()
    assert app.works(tokens)
    sql(app.hub, "UPDATE oauth_tokens SET expires_at = expires_at - interval '91 days'")
    assert refusal(app.refresh(tokens)) == (400, "invalid_grant")


@pytest.mark.parametrize(
    ("changes", "error"),
    [
        ({"code_challenge_method": "plain"}, "invalid_request"),
        ({"code_challenge": None}, "invalid_request"),
        ({"response_type": "token"}, "unsupported_response_type"),
        ({"resource": "https://other.example/mcp"}, "invalid_target"),
    ],
)
def test_a_wrong_authorization_goes_back_with_its_state_and_issuer(app, changes, error):
    answer = answer_in(app.authorize(**changes))
    assert (answer["error"], answer["state"], answer["iss"]) == (error, "상태 &=1", app.hub.stack.url)


def test_a_foreign_redirect_is_neither_registered_nor_followed(app):
    foreign = [
        "https://other.example/callback",
        "javascript:alert(1)",
        "https://chatgpt.com.other.example/connector_platform_oauth_redirect",
        "https://chatgpt.com/connector/oauth/../../elsewhere",
        "http://localhost@other.example/",
        "http://localhost.other.example/",
        f"{CHATGPT}\n",
        7,
    ]
    for uri in foreign:
        assert refusal(app.http.post("/register", json={"redirect_uris": [CHATGPT, uri]})) == (
            400,
            "invalid_redirect_uri",
        )
    for changes in (
        {"redirect_uri": foreign[0]},
        {"redirect_uri": "https://claude.ai/api/mcp/auth_callback"},
        {"client_id": "https://app.example/client.json"},
    ):
        reply = app.authorize(**changes)
        assert reply.status_code == 422 and "Location" not in reply.headers


@pytest.mark.parametrize(
    "uri",
    [
        "https://chatgpt.com/connector/oauth/aB3_x-9",
        "https://claude.ai/api/mcp/auth_callback",
        "cursor://anysphere.cursor-mcp/oauth/callback",
        "https://app.example/callback",
    ],
)
def test_known_clients_and_the_owners_own_may_be_redirected_to(app, uri):
    assert App(app.hub, app.owner, uri).consent().headers["Location"].startswith(f"{uri}?code=")


def test_a_loopback_redirect_may_change_its_port_and_nothing_else(app):
    local = App(app.hub, app.owner, "http://localhost:1234/callback")
    assert local.authorize(redirect_uri="http://localhost:1234/other").status_code == 422
    local.redirect = "http://localhost:50999/callback"
    assert local.works(local.tokens())


def test_consent_needs_the_owner_a_fresh_form_and_a_usable_choice(app):
    address = app.authorize().headers["Location"]
    form = {"decision": "allow", "name": "x", "memory:read": "on"}
    assert browser(app.hub).post(address, data=form).headers["Location"].startswith("/sign-in")
    assert app.hub.agent().http.post(address, data=form).status_code == 403
    assert app.consent({"csrf": "old"}).status_code == 403
    assert [app.consent(wrong).status_code for wrong in ({"name": "Owner"}, {"memory:read": ""})] == [422, 422]
    declined = answer_in(app.consent({"decision": "deny"}))
    assert (declined["error"], declined["iss"]) == ("access_denied", app.hub.stack.url) and "code" not in declined


def test_a_clients_secret_works_in_the_header_or_the_form_and_no_secret_is_stored(app):
    client = App(app.hub, app.owner, token_endpoint_auth_method="client_secret_basic")
    code = client.code()
    assert (
        refusal(client.exchange(code)) == refusal(client.exchange(code, client_secret="x")) == (401, "invalid_client")
    )
    form = {"grant_type": "authorization_code", "code": code, "code_verifier": client.verifier}
    tokens = client.http.post("/token", data=form, auth=(client.id, client.secret)).json()
    assert client.refresh(tokens, client_secret=client.secret).status_code == 200

    tables = ("oauth_clients", "oauth_codes", "oauth_tokens", "tokens")
    stored = str([sql(app.hub, f"SELECT stored::text FROM {table} AS stored") for table in tables])
    for secret in (client.secret, code, tokens["access_token"], tokens["refresh_token"]):
        assert secret not in stored and secret.encode().hex() not in stored


def test_malformed_requests_are_refused_in_oauths_own_shape(app):
    by_key = {"redirect_uris": [CHATGPT], "token_endpoint_auth_method": "private_key_jwt"}
    for sent in ({"json": by_key}, {"json": []}, {"content": b"\xff"}):
        assert refusal(app.http.post("/register", **sent)) == (400, "invalid_client_metadata")
    for sent in ({"content": b"\xff"}, {"content": "code=a&code=b"}, {"headers": {"Authorization": "Basic !"}}):
        assert refusal(app.http.post("/token", **sent)) == (400, "invalid_request")
    assert refusal(app.post("/token", client_id="a\0b")) == (401, "invalid_client")


def test_the_client_or_the_owner_can_revoke_a_grant(app):
    tokens = app.tokens()
    assert app.post("/revoke", token="unknown").status_code == 200 and app.works(tokens)
    assert app.post("/revoke", token=tokens["refresh_token"]).status_code == 200 and not app.works(tokens)

    tokens = app.tokens()
    listed = app.hub.api("GET", "/tokens")["results"]
    [grant] = [each for each in listed if each["name"] == app.name and not each["revoked_at"]]
    app.hub.api("DELETE", f"/tokens/{grant['id']}")
    assert not app.works(tokens) and refusal(app.refresh(tokens)) == (400, "invalid_grant")


def test_rate_limits_slow_strangers_and_spare_a_good_grant(app):
    tokens = app.tokens()
    registered = [app.http.post("/register", json={"redirect_uris": [CHATGPT]}) for _ in range(MAX_REGISTRATIONS)]
    assert [reply.status_code for reply in registered[-2:]] == [201, 429] and registered[-1].headers["Retry-After"]
    failures = [app.refresh({"refresh_token": "guess"}).status_code for _ in range(MAX_FAILURES)]
    assert (failures[0], failures[-1]) == (400, 429)
    assert app.refresh(tokens).status_code == 200
    sql(app.hub, "UPDATE attempts SET since = since - interval '6 minutes'")
    assert App(app.hub, app.owner).id


def test_clients_that_were_never_approved_are_dropped(app):
    unapproved, tokens = App(app.hub, app.owner), app.tokens()
    sql(app.hub, "UPDATE oauth_clients SET created_at = created_at - interval '8 days'")
    App(app.hub, app.owner)
    assert unapproved.authorize().status_code == 422 and app.refresh(tokens).status_code == 200


def test_a_proxy_that_rewrites_the_host_still_lets_the_public_origin_in(public_hub):
    def status(origin):
        return public_hub.http.get("/api/v1/whoami", headers={"Host": "gateway:8000", "Origin": origin}).status_code

    assert (status(public_hub.stack.url), status("https://other.example")) == (200, 403)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("AIW_PUBLIC_URL", "http://nas.lan:8765"),
        ("AIW_PUBLIC_URL", "https://example.com/hub"),
        ("AIW_DASHBOARD_URL", "nas.lan"),
        ("AIW_ALLOWED_ORIGINS", "https://app.example,*"),
        ("AIW_OAUTH_REDIRECTS", "http://app.example/callback"),
    ],
)
def test_a_wrong_address_stops_the_start_and_is_named(monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    with pytest.raises(SetupError, match=name):
        GatewaySettings.load()


def test_the_public_url_may_be_pasted_as_a_client_takes_it():
    assert GatewaySettings(public_url="https://Hub.Example:443/mcp/").public_url == "https://hub.example"


def publish(site, status=200, **changes):
    path = f"/oauth/{fresh()}/client.json"
    document = {
        "client_id": site.url + path,
        "client_name": "ChatGPT",
        "redirect_uris": [CHATGPT, "https://other.example/"],
    }
    document |= {"token_endpoint_auth_method": "private_key_jwt", "token_endpoint_auth_methods_supported": ["none"]}
    site.pages[path] = status, json.dumps(document | changes).encode()
    return site.url + path


def test_a_client_connects_by_its_metadata_document_which_is_fetched_once(app, client_site):
    app.id = publish(client_site)
    assert app.works(app.refresh(app.tokens()).json())
    assert client_site.asked.count(app.id.removeprefix(client_site.url)) == 1
    assert app.authorize(redirect_uri="https://other.example/").status_code == 422


@pytest.mark.parametrize(
    "fault",
    [
        {"status": 302},
        {"status": 404},
        {"client_id": "another"},
        {"redirect_uris": ["https://other.example/"]},
        {"token_endpoint_auth_methods_supported": ["private_key_jwt"]},
        {"padding": "x" * 20_000},
    ],
    ids=lambda fault: next(iter(fault)),
)
def test_a_faulty_metadata_document_is_refused(app, client_site, fault):
    assert app.authorize(client_id=publish(client_site, **fault)).status_code == 422
    assert "/elsewhere" not in client_site.asked


def test_no_document_is_fetched_from_a_site_that_is_not_allowed(app, client_site):
    with running_site() as other:
        host = other.url.removeprefix("http://")
        for address in (publish(other), f"{client_site.url}@{host}/client.json", client_site.url):
            assert app.authorize(client_id=address).status_code == 422
        assert other.asked == []
