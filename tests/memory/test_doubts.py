"""What a later note may have outdated is marked until someone settles it. These pairs need no model."""

from datetime import UTC, datetime, timedelta

import pytest

from tests.memory.support import ago, briefing, event_of, recall, remember, revise, save, texts
from tests.support.hub import eventually, fresh
from workspace_memory.publication import event_file

OLD, NEW = "Store the order timestamps in KST", "Store the order timestamps in UTC"
TODO, DONE = "Write the migration for stock_ledger", "migration for stock_ledger"


@pytest.fixture
def topic(hub):
    name = fresh()
    remember(hub, name, decisions=[OLD], todo=[TODO])
    receipt = remember(hub, name, decisions=[NEW], done=[DONE])
    assert texts(receipt, "possible_conflicts")[0] == OLD and texts(receipt["unmatched"][0], "candidates") == [TODO]
    assert all(word in receipt["settle"] for word in ("done", "replaces", "keep"))
    return name


def marks(shown):
    entries = (each for name in ("decisions", "todo", "matches", "log") for each in shown.get(name, ()))
    return {each["text"]: each["later"]["text"] for each in entries if "later" in each}


@pytest.mark.parametrize("options", [{}, {"depth": "log"}, {"since": ago(days=1)}, {"as_of": "2999-01-01"}])
def test_every_view_marks_it(hub, topic, options):
    assert marks(briefing(hub, topic, **options)) == {OLD: NEW, TODO: DONE}


def test_an_answer_a_digest_and_the_research_tools_do_too(hub, topic):
    assert briefing(hub, f"{topic} KST")["matches"][0]["later"]["text"] == NEW
    assert briefing(hub, topic, depth="digest")["months"][0]["decisions"] == [NEW]
    [found] = [
        each
        for each in hub.rpc("tools/call", name="search", arguments={"query": topic})["structuredContent"]["results"]
        if topic in each["title"]
    ]
    fetched = hub.rpc("tools/call", name="fetch", arguments={"id": found["id"]})["structuredContent"]["text"]
    assert NEW in next(line for line in fetched.splitlines() if OLD in line)


def test_it_is_never_shown_without_its_mark(hub, topic):
    for budget in (1000, 1050, 1100):
        shown = briefing(hub, topic, budget=budget)
        assert {OLD, TODO} & {*texts(shown, "decisions"), *texts(shown, "todo")} == marks(shown).keys()


def test_keep_done_and_replaces_settle_it_and_a_new_note_can_raise_it_again(hub, topic):
    shown = briefing(hub, topic)
    remember(hub, topic, done=[shown["todo"][0]["id"]], keep=[shown["decisions"][1]["id"]])
    shown = briefing(hub, topic)
    assert (texts(shown, "decisions"), marks(shown), "todo" in shown) == ([NEW, OLD], {}, False)
    remember(hub, topic, decisions=[f"{OLD} no longer"])
    assert marks(briefing(hub, topic)) == {OLD: f"{OLD} no longer"}


@pytest.mark.parametrize("action", ["retract", "forget"])
def test_a_note_that_is_taken_back_marks_nothing(hub, topic, action):
    revise(hub, action, topic, items=[NEW, DONE])
    assert not marks(briefing(hub, topic))


def test_a_note_that_names_what_it_replaces_casts_no_doubt_on_a_neighbour(hub):
    topic = fresh()
    remember(hub, topic, decisions=[OLD, "Store the order totals in won"])
    remember(hub, topic, decisions=[NEW], replaces=[OLD])
    assert not marks(briefing(hub, topic))


def test_notes_that_came_from_elsewhere_get_their_marks_and_a_keep_travels_with_them(hub):
    kept, doubted, start = fresh(), fresh(), datetime.now(UTC) - timedelta(days=9)
    events = [
        event_of("note", start + timedelta(days=day), topic, "other", {"lists": {"decisions": [text]}})
        for topic in (kept, doubted)
        for day, text in enumerate([OLD, NEW])
    ]
    events.append(event_of("note", start + timedelta(days=2), kept, "other", {"keep": events[0].item_ids()}))
    hub.api("POST", "/import", {"records": [{"event": event_file.fields_of(event)} for event in reversed(events)]})
    assert eventually(lambda: marks(briefing(hub, doubted)), 200) == {OLD: NEW}
    assert not marks(briefing(hub, kept))


def test_work_reported_done_that_was_no_todo_reaches_the_next_reader(hub):
    topic = fresh()
    remember(hub, topic, status=["Started"])
    remember(hub, topic, done=["Renewed the domain"])
    assert texts(briefing(hub, topic), "finished") == ["Renewed the domain"]
    remember(hub, topic, status=["Domain renewed, site next"])
    assert "finished" not in briefing(hub, topic)


@pytest.mark.parametrize(
    "later", [{"done": ["Wrote the PEG parser for the config"]}, {"status": ["Waiting for review"]}]
)
def test_a_next_step_that_was_finished_or_overtaken_is_not_presented_as_next(hub, later):
    topic = fresh()
    save(hub, topic, envelope={"next_context": "Write the PEG parser for the config"}, context=["A tool"])
    remember(hub, topic, **later)
    shown = briefing(hub, topic)
    assert "next" not in shown and [shown["earlier_next"]["later"]["text"]] == next(iter(later.values()))
    [line] = [each for each in hub.tool("workspace_topics")["results"] if each["topic"] == topic]
    assert "next" not in line
    remember(hub, topic, keep=[shown["earlier_next"]["id"]])
    assert recall(hub, topic)["results"][0]["next"] == "Write the PEG parser for the config"


def test_an_unmatched_done_is_offered_a_todo_however_many_came_after_it(hub):
    topic = fresh()
    remember(hub, topic, todo=[TODO])
    for _ in range(9):
        remember(hub, topic, todo=[f"Write to {fresh()}" for _ in range(50)])
    assert TODO in texts(remember(hub, topic, done=[DONE])["unmatched"][0], "candidates")


def test_a_merge_marks_what_the_other_topic_had_reversed(hub):
    first, second = fresh(), fresh()
    assert remember(hub, first, decisions=[OLD])["new_topic"] and "new_topic" not in remember(hub, first, todo=[TODO])
    remember(hub, second, decisions=[NEW])
    revise(hub, "merge", second, into=first)
    assert eventually(lambda: marks(briefing(hub, first)), 200) == {OLD: NEW}
