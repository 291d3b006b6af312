"""The owner sees what agents see of doubts, rules, deadlines and branches, and settles it."""

from tests.dashboard.support import words_of
from tests.memory.support import briefing, recall, remember, revise, texts
from tests.support.hub import fresh


def post(hub, path, **form):
    reply = hub.http.post(path, data=form)
    assert reply.status_code == 303, reply.text


def test_a_doubt_shows_wherever_its_item_does_and_either_answer_settles_it(hub):
    for answer, left in (("keep", 2), ("retire", 1)):
        topic, word = fresh(), fresh("w")
        old, new = f"Store <b>{word}</b> timestamps in KST", f"Store <b>{word}</b> timestamps in UTC"
        remember(hub, topic, decisions=[old])
        remember(hub, topic, decisions=[new])
        item = briefing(hub, topic)["decisions"][1]["id"]
        tabs = (f"/topics/{topic}{tab}" for tab in ("", "/timeline", "/lists/decisions"))
        for path in (*tabs, f"/items/{item}", "/review", f"/search?q={word}"):
            page = hub.http.get(path).text
            assert f"<bdi>Store &lt;b&gt;{word}&lt;/b&gt; timestamps in UTC</bdi>" in page, path
        post(hub, f"/items/{item}/{answer}")
        assert len(briefing(hub, topic)["decisions"]) == left and word not in words_of(hub, "/review")


def test_rules_deadlines_and_branches_show_and_can_be_set(hub):
    topic = fresh()
    remember(hub, topic, decisions=["Sign every build"], todo=["Renew the NDA"], status=["Calm"])
    remember(hub, topic, status=["Half done"], next="Finish the form", branch="login")
    shown = briefing(hub, topic)
    post(hub, f"/items/{shown['decisions'][0]['id']}/pin")
    post(hub, f"/items/{shown['todo'][0]['id']}/due", due="2026-01-05")
    words = words_of(hub, f"/topics/{topic}")
    assert all(
        each in words for each in ("Rules Sign every build", "Due 2026-01-05", "Other work in flight Calm", "login")
    )
    assert "pinned as a rule Rule Sign every build" in words_of(hub, f"/topics/{topic}/timeline")


def test_twins_are_kept_apart_and_a_merge_is_undone(hub):
    topic, other = fresh(), fresh()
    for name in (topic, topic + "s", other):
        remember(hub, name, todo=[f"Work on {name}"])
    assert f"another topic: {topic}s" in words_of(hub, f"/topics/{topic}")
    post(hub, f"/topics/{topic}/apart", other=topic + "s")
    assert not any(name.startswith(topic) for name in briefing(hub, topic).get("twins", ()))
    revise(hub, "merge", other, into=topic)
    assert other in words_of(hub, f"/topics/{topic}/manage")
    post(hub, f"/topics/{topic}/manage", action="unmerge", merged=other)
    assert texts(briefing(hub, other), "todo") == [f"Work on {other}"]


def test_preferences_show_who_wrote_each(hub):
    agent, wish = hub.agent(), f"Sign as {fresh('w')}"
    remember(agent, fresh(), preferences=[wish])
    [item] = recall(hub, fresh())["preferences"]
    words = words_of(hub, "/memory/preferences")
    post(hub, f"/items/{item['id']}/retire")
    assert f"{wish} {agent.name}" in words and "preferences" not in recall(hub, fresh())
