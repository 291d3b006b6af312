"""What the pages about memory hold, read without a browser."""

import re
from datetime import date, timedelta

from ai_workspace.api.browse import Day
from tests.dashboard.support import words_of
from tests.support.hub import fresh
from workspace_gateway.dashboard.chart import chart
from workspace_gateway.dashboard.highlight import highlight


def test_long_lists_are_paged_and_leave_nothing_out(hub):
    topic, todo = fresh(), [f"Task number {number} " + "with many words " * 8 for number in range(35)]
    for text in todo:
        hub.tool("workspace_remember", topic=topic, todo=[text])
    briefing = words_of(hub, f"/topics/{topic}")
    assert briefing.partition("This is what agents get")[0].count("Task number") + int(
        re.search(r"To do (\d+) more", briefing)[1]
    ) == len(todo)
    for path in (f"/topics/{topic}/lists/todo", f"/topics/{topic}/timeline"):
        first, second = words_of(hub, path), words_of(hub, path, page=2)
        assert re.findall(r"Task number (\d+)", first + second) == [str(number) for number in reversed(range(35))]
        assert first.endswith("Page 1 Next") and second.endswith("Previous Page 2")


def test_replaced_decisions_form_chains_across_a_rename(hub):
    old, new, agent = fresh(), fresh(), hub.agent()
    hub.tool("workspace_remember", topic=old, decisions=["Store data in SQLite", "배포는 금요일에 한다", "Use tabs"])
    hub.tool("workspace_remember", topic=old, decisions=["Store data in MySQL"], replaces=["Store data in SQLite"])
    hub.tool("workspace_revise", action="rename", topic=old, into=new)
    agent.tool(
        "workspace_remember",
        topic=new,
        decisions=["배포는 화요일에 한다", "Store data in PostgreSQL", "Write logs as JSON"],
        replaces=["Store data in MySQL", "배포는 금요일에 한다"],
    )
    cards = hub.http.get(f"/topics/{old}/replaced").text.split('<ol class="trail">')[1:]
    assert sorted(re.findall(r'href="/items/\w+">(.*?)<', card) for card in cards) == [
        ["Store data in PostgreSQL", "Store data in MySQL", "Store data in SQLite"],
        ["배포는 화요일에 한다", "배포는 금요일에 한다"],
    ]
    assert f"Replaced {agent.name} today" in words_of(hub, f"/topics/{new}/replaced")
    assert f"renamed the topic {old} → {new}" in words_of(hub, f"/topics/{new}/timeline")


def test_what_is_forgotten_is_on_no_page(hub):
    topic, secret = fresh(), f"The code name is {fresh()}"
    hub.tool("workspace_remember", topic=topic, decisions=[secret], status=["Started"])
    hub.tool("workspace_remember", topic=topic, decisions=["No code names"], replaces=[secret])
    hub.tool("workspace_remember", topic=topic, status=[f"We dropped this: {secret}"])
    assert secret in words_of(hub, f"/topics/{topic}/replaced")
    hub.tool("workspace_revise", action="forget", topic=topic, items=[secret])
    for tab in ("", "/timeline", "/replaced", "/lists/status", "/lists/decisions"):
        assert secret not in words_of(hub, f"/topics/{topic}{tab}")


def test_a_topic_lists_every_handoff_and_who_holds_it(hub):
    topic, sender, taker = fresh(), hub.agent(), hub.agent()
    for summary, action, by in (("Held", "claim", taker), ("Finished", "close", sender), ("Dropped", "cancel", sender)):
        sent = sender.tool("workspace_handoff", action="send", topic=topic, to=taker.name, summary=summary)
        by.tool("workspace_handoff", action=action, handoff_id=sent["handoff_id"])
    listed = words_of(hub, f"/topics/{topic}/handoffs")
    assert re.search(f"Held .* Held by {taker.name} Dropped .* Cancelled Finished .* Closed", listed)


def test_the_chart_stacks_the_busiest_agents_and_joins_the_rest():
    days = [str(date(2026, 1, 1) + timedelta(days=step)) for step in range(3)]
    writes = [{"a": 9, "g": 1}, {}, {"a": 1, "b": 6, "c": 5, "d": 4, "e": 3, "f": 2}]
    drawn = chart([Day(day=day, writes=each) for day, each in zip(days, writes, strict=True)])
    assert [(each.agent, each.count) for each in drawn.legend] == [
        *zip("abcde", (10, 6, 5, 4, 3), strict=True),
        (None, 3),
    ]
    assert [[each.top for each in bar] for bar in drawn.bars.values()] == [[9, 10], [], [1, 7, 12, 16, 19, 21]]
    assert drawn.peak == 21


def test_highlighting_marks_the_querys_words_and_keeps_the_text():
    text = "견적서는 2,200,000원. The Restores (a+b) ran in 12,200,000 ms"
    pieces = highlight(text, "견적서를 2200000 the restore (")
    assert [piece.text for piece in pieces if piece.is_match] == ["견적서", "2,200,000", "Restores"]
    assert "".join(piece.text for piece in pieces) == text
