"""What needs a server of its own: an empty one, one with no search or worker, and one that restarts."""

import pytest
from playwright.sync_api import expect

from tests.dashboard.support import gateway_database, lan_url, press, signed_in, visitor, words_of
from tests.support.hub import eventually, fresh
from tests.support.stacks import MEMORY_ONLY, running_hub


@pytest.fixture(scope="module")
def hub():
    with running_hub(MEMORY_ONLY, AIW_AUDIT_DAYS="7") as owner:
        yield owner


def test_an_empty_server_shows_the_first_steps_until_it_has_a_topic(page, hub):
    page.goto("/")
    expect(page.locator(".steps > li")).to_have_count(3)
    expect(page.locator(".steps")).to_contain_text(f"ai-workspace login {lan_url(hub)}")
    page.get_by_role("link", name="start a topic yourself").click()
    page.get_by_label("Name", exact=True).fill("첫 주제")
    page.get_by_label("What is it about?").fill("홈 서버를 설치한다")
    press(page, "Save")
    page.get_by_role("link", name="Today").click()
    expect(page.locator(".topic")).to_contain_text("첫 주제")
    expect(page.locator(".legend")).to_have_text("You 1")
    expect(page.locator(".steps")).to_have_count(0)


def test_pages_load_without_search_and_the_worker_and_say_so(page, hub):
    topic = fresh()
    hub.tool("workspace_remember", topic=topic, decisions=["Quote the agreed price"], evidence=["a" * 24])
    for path, expected in {
        "/": ["Unavailable: flower, search, worker", topic],
        f"/topics/{topic}": ["evidence could not be checked", "Quote the agreed price"],
        "/search?q=agreed": ["Document search is unavailable", "Quote the agreed price"],
        "/documents": ["Search is unavailable"],
        "/operations": ["search Unavailable", "worker Unavailable", "memory OK", "The worker is unavailable"],
        "/access": ["New token"],
    }.items():
        assert page.goto(path).ok
        for words in expected:
            expect(page.locator("main")).to_contain_text(words)
    for path in ("/documents/" + "a" * 24, "/flower/"):
        reply = signed_in(hub).get(path)
        assert reply.status_code == 503 and "See what is down" in reply.text


def test_pages_say_so_when_memory_is_down(hub):
    with hub.without("memory"):
        assert "Memory is unavailable" in words_of(hub, "/")
        assert "Memory is unavailable" in words_of(hub, "/search", q="anything")
        refused = hub.http.post(
            "/topics/any", data={"list": "todo", "text": "Keep me"}, headers={"Accept": "text/html"}
        )
        assert refused.status_code == 503 and "Keep me" in refused.text


def test_a_browser_is_told_when_postgres_is_down(hub):
    owner = signed_in(hub)
    with hub.without("postgres"):
        reply = owner.get("/")
        assert reply.status_code == 503 and "postgres" in reply.text.partition("<main")[2]


def test_sessions_the_attempt_limit_and_the_audit_log_outlive_the_process(hub):
    owner, guesser, agent = signed_in(hub), visitor(hub, "127.0.0.2"), hub.agent()
    assert {guesser.post("/sign-in", data={"token": "wrong"}).status_code for _ in range(10)} == {401}
    with gateway_database(hub) as database:
        for days in (6, 8):
            database.execute(
                "INSERT INTO audit VALUES (DEFAULT, now() - make_interval(days => %s), 'old', 'mcp', %s, 'ok', 1)",
                [days, f"{days} days"],
            )

        def actions(caller):
            return [action for (action,) in database.execute("SELECT action FROM audit WHERE caller = %s", [caller])]

        agent.tool("workspace_topics")
        with hub.without("gateway"):
            assert actions(agent.name) == ["workspace_topics"]
        eventually(lambda: actions("old") == ["6 days"])
        assert owner.get("/new-topic").status_code == 200
        assert guesser.post("/sign-in", data={"token": hub.token}).status_code == 429
        assert signed_in(hub).get("/new-topic").status_code == 200
        database.execute("UPDATE attempts SET since = since - interval '5 minutes'")
        assert guesser.post("/sign-in", data={"token": hub.token}).status_code == 303


def test_history_and_files_are_off_by_default_and_say_how_to_turn_them_on(hub):
    assert "AIW_COLD" in hub.request("GET", "/history", query="x").json()["message"]
    assert hub.api("DELETE", "/history", everything=True)["sessions"] == 0
    assert "AIW_PROJECTS" in hub.request("GET", "/projects").json()["message"]
    assert len(hub.rpc("tools/list")["tools"]) == 15
