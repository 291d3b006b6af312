"""The owner sees what agents see of doubts, rules, deadlines and branches, and settles it."""

import re

from tests.dashboard.support import post, words_of
from tests.memory.support import briefing, recall, remember, revise, texts
from tests.support.hub import fresh


def in_review(hub):
    """Twins come first, and other tests leave some behind. This reads on until it has a page of the newest doubts."""
    pages = [words_of(hub, "/review")]
    while pages[-1].endswith(" Next") and "the same topic?" in pages[-1]:
        pages.append(words_of(hub, "/review", page=len(pages) + 1))
    return " ".join(pages)


def test_a_doubt_shows_wherever_its_item_does_and_either_answer_settles_it(hub):
    for answer, left in (("keep", 2), ("retire", 1)):
        topic, word = fresh(), fresh("w")
        old, new = f"Store <b>{word}</b> timestamps in KST", f"Store <b>{word}</b> timestamps in UTC"
        remember(hub, topic, decisions=[old])
        remember(hub, topic, decisions=[new])
        item = briefing(hub, topic)["decisions"][1]["id"]
        tabs = (f"/topics/{topic}{tab}" for tab in ("", "/timeline", "/lists/decisions"))
        for path in (*tabs, f"/items/{item}", f"/search?q={word}"):
            page = hub.http.get(path).text
            assert f"<bdi>Store &lt;b&gt;{word}&lt;/b&gt; timestamps in UTC</bdi>" in page, path
        before = briefing(hub, topic)["decisions"]
        assert re.search(f"{old} You [^·]* Written later · Decision {new}", in_review(hub))
        event = post(hub, f"/items/{item}/{answer}")["undo"]
        assert len(briefing(hub, topic)["decisions"]) == left and word not in in_review(hub)
        assert post(hub, "/undo", event=event) == {"notice": "undone"}
        assert briefing(hub, topic)["decisions"] == before and old in in_review(hub)
        assert post(hub, "/undo", event=event) == {"notice": "unchanged"}
        post(hub, f"/items/{item}/{answer}")
        assert len(briefing(hub, topic)["decisions"]) == left


def test_rules_deadlines_and_branches_show_and_can_be_set(hub):
    topic = fresh()
    remember(hub, topic, decisions=["Sign every build"], todo=["Renew the NDA"], status=["Calm"])
    remember(hub, topic, status=["Half done"], next="Finish the form", branch="login")
    shown = briefing(hub, topic)
    post(hub, f"/items/{shown['decisions'][0]['id']}/pin")
    post(hub, f"/items/{shown['todo'][0]['id']}/due", due="2020-01-05")
    words = words_of(hub, f"/topics/{topic}")
    assert all(
        each in words for each in ("Rules Sign every build", "Was due Jan 5, 2020", "parallel work Calm", "login")
    )
    assert "pinned as a rule Rule Sign every build" in words_of(hub, f"/topics/{topic}/timeline")


def test_twins_are_kept_apart_and_a_merge_is_undone(hub):
    topic, other = fresh(), fresh()
    for name in (topic, topic + "s", other):
        remember(hub, name, todo=[f"Work on {name}"])
    question = f"Merge into {topic} Merge into {topic}s Keep them apart"
    for path, form in (("apart", {"other": topic}), ("manage", {"action": "merge", "into": topic})):
        assert question in words_of(hub, f"/topics/{topic}")
        event = post(hub, f"/topics/{topic}s/{path}", **form)["undo"]
        assert topic + "s" not in briefing(hub, topic).get("twins", ())
        post(hub, "/undo", event=event)
        assert topic + "s" in briefing(hub, topic)["twins"]
        assert texts(briefing(hub, topic), "todo") == [f"Work on {topic}"]
    assert in_review(hub).count(question) == 1
    post(hub, f"/topics/{topic}/apart", other=topic + "s")
    revise(hub, "merge", other, into=topic)
    assert f"{other} Take it out" in words_of(hub, f"/topics/{topic}")
    post(hub, f"/topics/{topic}/manage", action="unmerge", merged=other)
    assert texts(briefing(hub, other), "todo") == [f"Work on {other}"]


def test_preferences_show_who_wrote_each(hub):
    agent, wish = hub.agent(), f"Sign as {fresh('w')}"
    remember(agent, fresh(), preferences=[wish])
    [item] = recall(hub, fresh())["preferences"]
    words = words_of(hub, "/memory/preferences")
    post(hub, "/undo", event=post(hub, f"/items/{item['id']}/retire")["undo"])
    words_after_undo = words_of(hub, "/memory/preferences")
    post(hub, f"/items/{item['id']}/retire")
    assert words_after_undo == words
    assert f"{wish} {agent.name}" in words and "preferences" not in recall(hub, fresh())


def test_only_the_owners_own_settling_is_undone(hub):
    topic, agent = fresh(), hub.agent()
    said = remember(hub, topic, todo=["Order the toner", "Call the bank"])["id"]
    theirs = remember(agent, topic, done=["Order the toner"])["id"]
    own = remember(hub, topic, done=["Call the bank"])["id"]
    for event, status in ((said, 409), (theirs, 409), ("0" * 24, 404), ("", 422)):
        assert hub.http.post("/undo", data={"event": event}).status_code == status
    assert agent.http.post("/undo", data={"event": theirs}).status_code == 403
    assert re.findall(r'name="event" value="(\w+)"', hub.http.get(f"/topics/{topic}/timeline").text) == [own]
    post(hub, "/undo", event=own)
    assert 'name="event"' not in hub.http.get(f"/topics/{topic}/timeline").text
    assert texts(briefing(hub, topic), "todo") == ["Call the bank"]
