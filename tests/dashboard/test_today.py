"""Today, Review and threads: what they hold, and the owner's way through them with keys, taps and no script."""

import re
import time
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from playwright.sync_api import expect

from tests.dashboard.support import lan_url, post, press, serious_violations, sign_in, words_of
from tests.memory.support import briefing, remember, revise, save, texts
from tests.support.hub import fresh
from workspace_gateway.web.markdown import markdown

MARKUP = "<img src=x onerror=alert(1)><u id=injected>{{7*7}}"


def day(offset):
    return (datetime.now(ZoneInfo("Asia/Seoul")).date() + timedelta(days=offset)).isoformat()


def part_of_today(hub, name, **request):
    page = hub.http.get("/", headers={"Accept": "text/html", **request}).text
    hub.http.cookies.clear()
    return page.partition(f'id="{name}"')[2].partition("</section>")[0]


def send(agent, topic, summary, **more):
    return agent.tool("workspace_handoff", action="send", topic=topic, summary=summary, **more)["handoff_id"]


@pytest.fixture
def topic(hub):
    """It is forgotten afterwards, so that it crowds no other test's lists."""
    name = fresh()
    yield name
    revise(hub, "forget", name)


def test_deadlines_are_told_apart_and_an_archived_topic_has_none(hub, topic):
    late, now, far = (fresh("w") for _ in range(3))
    for text, offset in ((late, -1), (now, 0), (far, 9)):
        remember(hub, topic, todo=[text], due=day(offset))

    def shown(name):
        return re.findall(f'"text">({late}|{now}|{far})<', part_of_today(hub, name))

    assert (shown("overdue"), shown("upcoming")) == ([late], [now])
    revise(hub, "stage", topic, stage="archive")
    assert (shown("overdue"), shown("upcoming")) == ([], [])


def test_agents_work_is_that_since_the_visit_before_this_one(hub, topic):
    agent, now = hub.agent(), int(time.time())
    save(agent, topic, days_ago=2, decisions=[f"Old {topic}"], todo=[f"Chore {topic}"])
    remember(agent, topic, decisions=[f"Fresh {topic}"], done=[f"Chore {topic}"])
    remember(hub, topic, context=[f"Mine {topic}"])

    def deeds(before, last_seen):
        news = part_of_today(hub, "agents", Cookie=f"aiw_visit={before}-{last_seen}")
        return re.findall(rf"<dt>([\w ]+)</dt>\s*<dd[^>]*>(\w+) {topic}", news)

    since_yesterday = [("Done", "Chore"), ("Decision", "Fresh")]
    assert deeds(now - 9 * 86400, now - 86400) == since_yesterday
    # A reload within one visit.
    assert deeds(now - 86400, now - 5) == since_yesterday
    assert deeds("x", "9" * 30) == deeds(0, now - 3 * 86400) == [*since_yesterday, ("Decision", "Old")]
    marked = hub.http.get("/", headers={"Cookie": f"aiw_visit=0-{now - 86400}"}).cookies["aiw_visit"]
    hub.http.cookies.clear()
    assert marked.startswith(f"{now - 86400}-")


def test_unsaved_work_shows_until_someone_saves(hub, topic):
    agent = hub.agent()
    remember(agent, topic, todo=["Call the bank", "Order the toner"])
    question, chores = send(agent, topic, "Which bank?", to="user"), briefing(hub, topic)["todo"]
    work = {"branch": "login", "at": datetime.now(UTC).isoformat(), "commits": [MARKUP + topic], "commit_count": 4}
    agent.api("POST", "/checkouts/work", {"topic": topic, "place": "a" * 32, "branches": [work]})
    # None of these says what the commits did.
    post(hub, f"/items/{chores[0]['id']}/done")
    post(hub, f"/items/{chores[1]['id']}/due", due=day(20))
    post(hub, f"/handoffs/{question}", action="reply", summary="The usual one")
    assert briefing(agent, topic)["unsaved"][0]["branch"] == "login"
    shown = part_of_today(hub, "unsaved")
    assert f"&lt;u id=injected&gt;{{{{7*7}}}}{topic}" in shown and "4 commits" in shown
    remember(hub, topic, status=["The form is done"])
    assert topic not in part_of_today(hub, "unsaved")


def test_topics_are_active_or_quiet(hub, topic):
    save(hub, topic, days_ago=20, status=["Waiting for parts"])
    assert f"{topic} Quiet" in words_of(hub, f"/topics/{topic}")
    save(hub, topic, days_ago=1.2, status=["The parts came"])
    assert f"{topic} Active 1 day ago Codex" in words_of(hub, f"/topics/{topic}")


def test_a_thread_is_whole_from_any_of_its_messages(hub, topic):
    asker, helper = hub.agent(), hub.agent()
    first = send(asker, topic, "Which port?", to=helper.name, content="It is **not** 80")
    second = helper.tool("workspace_handoff", action="reply", handoff_id=first, summary="8080")["handoff_id"]
    third = asker.tool("workspace_handoff", action="reply", handoff_id=second, summary="Thanks")["handoff_id"]
    send(asker, topic, "Unrelated")
    for each in (first, third):
        page = hub.http.get(f"/handoffs/{each}").text
        assert re.findall('<h2 class="text">(.*?)<', page) == ["Which port?", "8080", "Thanks"]
        assert "<strong>not</strong>" in page
    listed = words_of(hub, f"/topics/{topic}/handoffs")
    assert listed.count("Which port?") == 1 and re.search(r"Which port\? Thanks .* 3 messages", listed)
    post(hub, "/undo", event=post(hub, f"/handoffs/{third}", action="close")["undo"])
    assert helper.tool("workspace_inbox", handoff_id=third)["results"][0]["state"] == "open"


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("<script>x</script>", "<p>&lt;script&gt;x&lt;/script&gt;</p>"),
        ("[a](javascript:alert(1)) [b](/sign-out) [c](//x.test)", None),
        ("[a]: https://x.test", None),
        ("![a](https://x.test/)", '<p>!<a href="https://x.test/" rel="noreferrer" title="https://x.test/">a</a></p>'),
        ("# Plan", "<h4>Plan</h4>"),
        ("| a |\n|--:|", '<table><thead><tr><th class="right">a</th></tr></thead></table>'),
    ],
)
def test_markdown_holds_no_markup_image_or_link_of_another_kind(written, shown):
    assert markdown(written).replace("\n", "") == (shown or f"<p>{written}</p>")


@pytest.mark.parametrize("with_script", [True, False])
def test_the_owner_ticks_answers_and_undoes_on_today(open_page, hub, topic, with_script):
    agent, chore, question = hub.agent(), f"Pay {topic} {MARKUP}", f"May we ship {topic}? {MARKUP}"
    remember(agent, topic, todo=[chore], due=day(-1))
    send(agent, topic, question, to="user", priority="BLOCKING")
    before = briefing(hub, topic)["todo"]
    page, loads = sign_in(open_page(lan_url(hub), java_script_enabled=with_script), hub), []
    page.goto("/")
    page.on("load", loads.append)
    answer = page.get_by_label(f"Your answer: {question}")
    answer.fill("Yes")

    press(page, f"Mark as done: {chore}")
    expect(page.get_by_role("status")).to_have_text("Marked as done.")
    assert texts(briefing(hub, topic), "todo") == []
    if with_script:
        expect(answer).to_have_value("Yes")
        assert serious_violations(page) == []
    press(page, "Undo")
    expect(page.locator("#overdue")).to_contain_text(chore)
    assert briefing(hub, topic)["todo"] == before

    answer.fill("Yes, on Monday")
    answer.press("Enter")
    expect(page.get_by_role("status")).to_have_text("Your answer is sent.")
    expect(answer).to_have_count(0)
    assert [each["summary"] for each in agent.tool("workspace_inbox", topic=topic)["results"]] == ["Yes, on Monday"]
    assert bool(loads) != with_script and page.locator("#injected, main img").count() == 0


def test_review_is_settled_and_undone_by_single_keys(open_page, hub):
    name = fresh()
    for each in (name, name + "s"):
        remember(hub, each, context=[f"{MARKUP} of {each}"])
    page = sign_in(open_page(lan_url(hub), color_scheme="dark", locale="ko-KR"), hub)
    page.goto("/review")
    pair = page.locator(f'[data-row="{name} {name}s"]')
    expect(pair).to_contain_text(MARKUP)
    assert serious_violations(page) == []
    pair.focus()
    page.keyboard.press("1")
    expect(pair).to_have_count(0)
    assert briefing(hub, name + "s")["topic"] == name
    page.keyboard.press("u")
    expect(pair).to_be_focused()
    assert briefing(hub, name + "s")["topic"] == name + "s"
    # An undo that is pressed before the page has answered is still about the last choice.
    with page.expect_response(re.compile("notice=undone")):
        page.keyboard.type("2u")
    expect(page.locator("[data-undo]")).to_have_count(0)
    expect(pair).to_be_focused()
    expect(pair).not_to_have_attribute("aria-busy", "true")
    page.keyboard.press("3")
    expect(page.get_by_role("status")).to_have_text("따로 두었습니다.")
    assert name + "s" not in briefing(hub, name).get("twins", ())


def test_a_topic_takes_a_pin_and_a_date_in_place_on_a_phone(open_page, hub, topic):
    remember(hub, topic, decisions=["Sign every build"], todo=["Renew the NDA"], next="Call them")
    handoff = send(
        hub.agent(), topic, "Look", content=f"# {MARKUP}\n\n| a | b |\n|:-:|--:|\n| 1 | ![x](https://x.test) |"
    )
    page = sign_in(open_page(lan_url(hub), viewport={"width": 360, "height": 740}, has_touch=True), hub)
    page.goto(f"/topics/{topic}")
    page.get_by_role("button", name="Pin as a rule: Sign every build").tap()
    expect(page.locator("#rules")).to_contain_text("Sign every build")
    page.get_by_label("Deadline: Renew the NDA").tap()
    page.get_by_label("Deadline", exact=True).fill(day(1))
    press(page, "Set the deadline")
    expect(page.locator("#todo")).to_contain_text("Due tomorrow")
    assert serious_violations(page) == []
    for path in (f"/handoffs/{handoff}", "/memory/preferences"):
        page.goto(path)
        assert serious_violations(page) == [] and page.locator("#injected, main img").count() == 0
