"""The owner's flows in Chromium. The `open_page` fixture fails any test whose pages log an error."""

import re
import subprocess
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from tests.dashboard.support import https_proxy, lan_url, press, sign_in
from tests.support.hub import Hub, fresh

MARKUP = "<img src=x onerror=alert(1)>\"'><u id=injected>{{7*7}}&amp;"


def briefing(hub, topic):
    return hub.tool("workspace_recall", query=topic)["results"][0]


def texts(hub, topic, name):
    return [item["text"] for item in briefing(hub, topic).get(name, [])]


@pytest.fixture(scope="module")
def files(hub):
    """A folder with a long document, and markup in names and text."""
    folder, word = hub.new_folder(), fresh("w")
    filler = "".join(f"Paragraph {number} is about nothing in particular.\n\n" for number in range(700))
    (folder / "manual.txt").write_text(f"{filler}The {word} valve opens at 3 bar.\n\n{filler}")
    (folder / f"{MARKUP}.txt").write_text(f"{word}markup {MARKUP}")
    (folder / f"{MARKUP}.xyz").write_bytes(b"Not a known type\0\0")
    hub.finish("index")
    return folder, word


def test_a_deep_link_survives_signing_in_behind_an_https_proxy(open_page, hub, tmp_path):
    topic = fresh("주제")
    hub.tool("workspace_remember", topic=topic, todo=["Walk through the proxy"])
    with https_proxy(hub.stack.url, tmp_path) as url:
        page = open_page(url, ignore_https_errors=True)
        page.goto(f"/topics/{topic}")
        page.get_by_label("Owner token").fill(hub.token)
        press(page, "Sign in")
        press(page, "Mark as done: Walk through the proxy")
        expect(page.get_by_role("status")).to_have_text("Marked as done.")
        expect(page).to_have_url(f"{url}/topics/{quote(topic)}")
        sessions = [cookie for cookie in page.context.cookies() if cookie["name"] != "aiw_zone"]
        assert [(cookie["secure"], cookie["httpOnly"]) for cookie in sessions] == [(True, True)]
        # The same host over plain HTTP signs in beside it.
        plain = lan_url(hub)
        page.goto(f"{plain}/new-topic")
        page.get_by_label("Owner token").fill(hub.token)
        press(page, "Sign in")
        press(page, "Sign out")
        expect(page).to_have_url(f"{plain}/sign-in")
    assert texts(hub, topic, "todo") == []


def test_the_owner_corrects_what_agents_recall(page, hub):
    topic, agent = fresh(), hub.agent()
    agent.tool("workspace_remember", topic=topic, decisions=["Use SQLite"], context=["Wrong goal", "Private aside"])
    page.goto(f"/topics/{topic}")

    page.get_by_label("Text").fill("Too long." * 300)
    press(page, "Add")
    expect(page.get_by_role("alert")).to_contain_text("Shorten this")
    expect(page.get_by_label("Text")).to_have_value("Too long." * 300)
    page.get_by_label("Text").fill("김 부장님께 연락")
    press(page, "Add")
    expect(page.locator("#todo")).to_contain_text("김 부장님께 연락")

    page.get_by_role("link", name="Correct: Use SQLite").click()
    page.get_by_label("What holds now").fill("Use PostgreSQL")
    press(page, "Replace")
    page.get_by_role("link", name="Correct: Wrong goal").click()
    press(page, "Retract")
    page.get_by_role("link", name="Correct: Private aside").click()
    page.get_by_text("Forget", exact=True).click()
    press(page, "Forget for good")
    expect(page.get_by_role("status")).to_contain_text("Erased")
    assert [texts(agent, topic, name) for name in ("decisions", "context", "todo")] == [
        ["Use PostgreSQL"],
        [],
        ["김 부장님께 연락"],
    ]

    page.get_by_role("link", name="Timeline").click()
    expect(page.locator("main")).to_contain_text(re.compile(rf"{agent.name}\s+Context\s+Wrong goal"))
    expect(page.locator("main")).not_to_contain_text("Private aside")


def test_the_owner_renames_archives_and_forgets_a_topic(page, hub):
    topic, name = fresh(), f"새 이름 {fresh()}"
    hub.tool("workspace_remember", topic=topic, status=["Going well"])
    page.goto(f"/topics/{topic}/manage")
    page.get_by_label("New name").fill(name)
    press(page, "Rename")
    expect(page.locator("h1")).to_have_text(name)
    page.get_by_role("link", name="Manage").click()
    press(page, "Archive")
    expect(page.locator("main header")).to_contain_text("Archived")
    assert briefing(hub, topic)["stage"] == "archive"
    page.get_by_role("link", name="Manage").click()
    for typed, role, outcome in (("another name", "alert", "Type the topic's name"), (name, "status", "Erased")):
        page.get_by_label("Type its name").fill(typed)
        press(page, "Forget for good")
        expect(page.get_by_role(role)).to_contain_text(outcome)
    assert hub.http.get(f"/topics/{topic}").status_code == 404


def test_the_owner_answers_a_handoff(page, hub):
    agent, question = hub.agent(), f"May we ship {fresh()}?"
    agent.tool("workspace_handoff", action="send", topic=fresh(), to="owner", priority="BLOCKING", summary=question)
    page.goto("/")
    page.get_by_role("link", name=question).click()
    page.get_by_label("Your answer", exact=True).fill("Yes, on Monday")
    press(page, "Answer and close")
    expect(page.locator("article")).to_contain_text([question, "Yes, on Monday"])
    assert "Yes, on Monday" in [each["summary"] for each in agent.tool("workspace_inbox")["results"]]


def test_search_finds_memory_and_opens_a_document_at_the_hit(page, hub, files):
    _, word = files
    hub.tool("workspace_remember", topic=fresh(), decisions=[f"Buy the {word} valve"], status=["Ordering"])
    page.goto("/topics")
    page.keyboard.press("/")
    page.get_by_role("searchbox").fill(word)
    page.keyboard.press("Enter")
    expect(page.locator("#memory")).to_contain_text(f"Buy the {word} valve")
    page.get_by_role("link", name="manual.txt").click()
    expect(page.locator("mark#hit")).to_have_text(word)
    expect(page.locator("mark#hit")).to_be_in_viewport()
    expect(page.locator(".pager")).to_contain_text("Part 2 of 4")
    page.get_by_role("link", name="Next").click()
    expect(page.locator(".pager")).to_contain_text("Part 3 of 4")


def test_changed_evidence_needs_attention_until_the_decision_is_renewed(page, hub, files):
    (folder, word), topic = files, fresh()
    [hit] = hub.tool("search_local", query=f"{word} valve", limit=1)["results"]
    hub.tool("workspace_remember", topic=topic, decisions=[f"Open {topic} at 3 bar"], evidence=[hit["id"]])
    with (folder / "manual.txt").open("a") as manual:
        manual.write("Correction: 4 bar.")
    page.goto(f"/topics/{topic}")
    expect(page.locator("#evidence")).to_contain_text("manual.txt Changed")
    page.goto("/")
    page.locator("#evidence").get_by_role("link", name=f"Correct: Open {topic} at 3 bar").click()
    page.get_by_label("What holds now").fill("Open at 4 bar")
    press(page, "Replace")
    expect(page.locator("#decisions")).to_contain_text("manual.txt")
    assert [each["state"] for each in briefing(hub, topic)["decisions"][0]["evidence"]] == ["unchanged"]


def test_a_rescan_shows_without_reloading_and_a_missing_file_is_explained(page, hub, files):
    folder, word = files
    (folder / f"{word}.txt").touch()
    page.goto("/documents")
    press(page, "Scan again")
    expect(page.get_by_role("status")).to_have_text("Started.")
    before = hub.api("GET", "/index")["indexed"]
    (folder / "new.txt").write_text("Written after the page had loaded")
    hub.finish("index")
    after = hub.api("GET", "/index")["indexed"]
    assert after > before
    expect(page.locator("#indexed")).to_have_text(f"{after:,}")
    page.get_by_label("Its name or path").fill(f"{word}.txt")
    press(page, "Explain")
    expect(page.locator("#explain")).to_contain_text("Skipped")
    page.locator("#skipped").get_by_role("link", name="Empty").click()
    expect(page.locator("#skipped .badge").first).to_have_text("Empty")


def test_operations_runs_work_binds_a_remote_and_leads_to_flower(page, tmp_path):
    page.goto("/operations")
    expect(page.locator("#services")).to_contain_text("worker OK")
    press(page, "Back up now")
    expect(page.locator("#runs li").filter(has_text="Backup").first).to_contain_text("Done")
    remote = tmp_path / "memory.git"
    subprocess.run(["git", "init", "--quiet", "--bare", remote], check=True)
    page.get_by_label("Repository:").fill(str(remote))
    press(page, "Use this repository")
    expect(page.get_by_role("alert")).to_contain_text("private")
    expect(page.locator("#backups code").first).to_be_visible()
    page.get_by_label("this repository is private").check()
    press(page, "Use this repository")
    expect(page.locator("#sync")).to_contain_text("Not synced yet")
    page.get_by_text("Change the repository").click()
    page.get_by_text("Stop syncing", exact=True).click()
    press(page, "Stop")
    expect(page.locator("#sync")).to_contain_text("Not set up")
    page.get_by_role("link", name="Flower").click()
    expect(page).to_have_title(re.compile("Flower"))


def test_a_token_is_made_used_and_revoked(page, hub):
    name = fresh("agent")
    page.goto("/access")
    page.get_by_label("The agent's name").fill(name)
    page.get_by_label("Write and correct memory").uncheck()
    press(page, "Make the token")
    agent, row = Hub(hub.stack, page.locator("#created .copyable code").inner_text()), page.locator("li", has_text=name)
    press(page, "Copy")
    expect(page.locator("#created button")).to_have_text("Copied")
    expect(row).to_contain_text("Never used")
    assert agent.attempt("workspace_remember", topic=fresh(), todo=["x"])["code"] == "not_allowed"
    page.goto("/access")
    assert agent.token not in page.content()
    row.get_by_role("link", name="Last used just now").click()
    expect(page.locator("tbody tr")).to_have_text(re.compile(rf"{name}\s+workspace_remember\s+MCP\s+not_allowed"))
    page.goto("/access")
    row.get_by_text("Revoke", exact=True).click()
    row.get_by_role("button", name="Revoke this token").click()
    expect(page.get_by_role("status")).to_contain_text("The token is revoked.")
    # Revoked tokens come last.
    while not row.count():
        page.goto(page.get_by_role("link", name="Next").get_attribute("href"))
    expect(row).to_contain_text("Revoked")
    assert agent.request("GET", "/topics").status_code == 401


def test_language_and_theme_follow_the_browser_until_they_are_chosen(open_page, hub):
    page = sign_in(open_page(lan_url(hub), locale="ko-KR", color_scheme="dark"), hub)
    page.goto("/new-topic")

    def is_dark():
        return int(re.search(r"\d+", page.evaluate("getComputedStyle(document.body).backgroundColor"))[0]) < 128

    expect(page.locator("h1")).to_have_text("새 주제")
    assert is_dark()
    press(page, "밝게")
    expect(page.locator("html")).to_have_attribute("data-theme", "light")
    press(page, "English")
    expect(page.locator("h1")).to_have_text("New topic")
    page.wait_for_load_state()
    assert not is_dark()


def test_markup_stays_text_and_fits_a_phone_on_every_page(page, hub, files):
    _, word = files
    [hit] = hub.tool("search_local", query=f"{word}markup", limit=1)["results"]
    lists = {name: [MARKUP, "x" * 200] for name in ("context", "status", "decisions", "todo", "failed_approaches")}
    first = {"links": ['https://example.com/"><u/id=injected>'], "next": MARKUP, "model": MARKUP, **lists}
    topic = hub.tool("workspace_remember", topic=f"{fresh()} {MARKUP}", **first)["topic"]
    second = {"decisions": [f"New {MARKUP}"], "replaces": [MARKUP], "done": [f"No {MARKUP}"], "evidence": [hit["id"]]}
    hub.tool("workspace_remember", topic=topic, **second)
    hub.agent().tool(
        "workspace_remember", topic=topic, todo=[f"Late {MARKUP}"], due="1999-01-01", rules=[f"No {MARKUP}"]
    )
    message = {"summary": MARKUP, "content": MARKUP, "action_items": [MARKUP], "priority": "BLOCKING"}
    handoff = hub.tool("workspace_handoff", action="send", topic=topic, to="owner", **message)["handoff_id"]
    with (files[0] / f"{MARKUP}.txt").open("a") as document:
        document.write(" changed")
    with_markup = [
        *("/", "/topics", "/evidence", "/deadlines", "/handoffs", f"/handoffs/{handoff}"),
        *(f"/topics/{topic}{tab}" for tab in ("", "/timeline", "/replaced", "/handoffs", "/manage", "/lists/todo")),
        f"/items/{briefing(hub, topic)['decisions'][0]['id']}",
        f"/search?q={word}markup+{quote(MARKUP)}&folder=documents",
        f"/documents/{hit['id']}?q={quote(MARKUP)}",
        f"/documents?reason=unsupported&path={quote(MARKUP)}.xyz",
        f"/access/audit?who={quote(MARKUP)}",
    ]
    page.set_viewport_size({"width": 360, "height": 740})
    for path in [*with_markup, "/operations", "/access", "/docs"]:
        assert page.goto(path).ok, path
        assert path not in with_markup or MARKUP in page.locator("main").inner_text(), path
        assert page.locator("#injected, main img").count() == 0, path
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, path
    hub.tool("workspace_revise", action="forget", topic=topic)
