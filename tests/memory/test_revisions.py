import pytest

from tests.memory.support import ago, briefing, memory_of_stack, recall, remember, revise, save, texts
from tests.support.hub import fresh
from workspace_memory.model.bodies import item_id


def is_stored_anywhere(hub, word):
    with memory_of_stack(hub.stack) as memory, memory.reading() as context:
        tables = context.connection.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'memory'").fetchall()
        searches = (f"SELECT FROM {row['tablename']} AS each WHERE each::text ILIKE %s" for row in tables)
        return any(context.connection.execute(search, [f"%{word[:-3]}%"]).rowcount for search in searches)


def test_a_retracted_item_stays_in_history_and_the_earlier_status_holds_again(hub):
    topic = fresh()
    remember(hub, topic, status=["Tests are red"])
    remember(hub, topic, status=["Tests are green"], decisions=["Release on Monday"])
    wrong = briefing(hub, topic)
    reply = revise(hub, "retract", items=[wrong["status"][0]["id"], wrong["decisions"][0]["id"], "0" * 16])
    assert (reply["topic"], len(reply["items"]), len(reply["unmatched"])) == (topic, 2, 1)
    now = briefing(hub, f"{topic} release")
    assert texts(now, "status") == ["Tests are red"] and "decisions" not in now
    assert [match["state"] for match in now["matches"]] == ["retracted"]
    assert not revise(hub, "retract", topic, items=["release on monday"])["changed"]


def test_retracting_a_closed_item_leaves_a_later_one_with_its_words(hub):
    topic = fresh()
    remember(hub, topic, todo=["Water the plants"])
    old = briefing(hub, topic)["todo"][0]["id"]
    remember(hub, topic, done=[old], todo=["Water the plants"])
    assert revise(hub, "retract", items=[old])["items"] == [old]
    assert texts(briefing(hub, topic), "todo") == ["Water the plants"]


def test_forgetting_erases_an_item_and_every_quotation_of_it(hub):
    topic, word = fresh(), fresh("w")
    secret = f"Codename is {word}"
    remember(hub, topic, decisions=[secret, "Ship in May"], next=secret, request_id=topic)
    remember(hub, topic, context=[f"As agreed, {secret.lower()}, for now"], done=[secret + "!", secret + " later"])
    sent = hub.tool("workspace_handoff", action="send", topic=topic, summary="Review", content=f"Note: {secret}.")
    assert is_stored_anywhere(hub, word)
    revise(hub, "forget", topic, items=[briefing(hub, topic)["decisions"][0]["id"]])
    assert not is_stored_anywhere(hub, word)
    now = briefing(hub, topic)
    assert (texts(now, "decisions"), texts(now, "context")) == (
        ["Ship in May"],
        [f"As agreed, {'█' * len(secret)}, for now"],
    )
    assert hub.tool("workspace_inbox", handoff_id=sent["handoff_id"])["results"][0]["content"].startswith("Note: █")


@pytest.mark.parametrize("by_id", [False, True])
def test_text_that_no_list_shows_can_be_forgotten(hub, by_id):
    topic, words = fresh(), [fresh("w") for _ in range(4)]
    note = remember(hub, topic, todo=["Keep"], done=[words[0]], replaces=[words[1]])["id"]
    handoff = {"summary": "Review", "content": words[2], "action_items": [words[3]]}
    sent = hub.tool("workspace_handoff", action="send", topic=topic, **handoff)["handoff_id"]
    lists = ["unmatched_done", "unmatched_replaces", "content", "action_items"]
    ids = [item_id(event, name, 0) for event, name in zip([note, note, sent, sent], lists, strict=True)]
    reply = revise(hub, "forget", items=ids) if by_id else revise(hub, "forget", topic, items=words)
    assert (reply["items"], reply["unmatched"]) == (sorted(ids), [])
    assert not any(is_stored_anywhere(hub, word) for word in words)
    assert texts(briefing(hub, topic), "todo") == ["Keep"]
    assert hub.tool("workspace_inbox", handoff_id=sent)["results"][0]["summary"] == "Review"


def test_the_command_forgets_a_whole_topic(hub):
    topic = fresh()
    remember(hub, topic, todo=["Gone"])
    assert hub.cli("revise", "forget", topic, "--yes").returncode == 0
    assert topic not in str(hub.tool("workspace_topics"))


def test_a_forgotten_checkpoint_does_not_come_back_on_a_retry(hub):
    topic, word = fresh(), fresh("w")
    envelope = {"session": fresh(), "checkpoint": "one", "stamp": ago(days=1)}
    save(hub, topic, envelope=envelope, decisions=[word, "Other"])
    revise(hub, "forget", topic, items=[word])
    assert not save(hub, topic, envelope=envelope, decisions=[word, "Other"])["changed"]
    assert not is_stored_anywhere(hub, word)


def test_a_forgotten_topic_is_gone_and_its_name_starts_afresh(hub):
    topic, word = fresh(), fresh("w")
    save(hub, topic, repo="old-repo", decisions=[word], todo=["Something"])
    sent = hub.tool("workspace_handoff", action="send", topic=topic, summary=word, content=word, action_items=[word])
    revise(hub, "stage", topic, stage="candidate")
    revise(hub, "forget", topic)
    assert not is_stored_anywhere(hub, word)
    assert topic not in str(recall(hub, topic)) + str(hub.tool("workspace_topics"))
    assert hub.attempt("workspace_inbox", handoff_id=sent["handoff_id"])["code"] == "not_found"
    remember(hub, topic, status=["New start"])
    assert briefing(hub, topic)["stage"] == "session"


def test_only_an_admin_forgets(hub):
    topic, agent = fresh(), hub.agent()
    remember(agent, topic, todo=["Keep"])
    assert agent.request("POST", "/revisions", {"action": "forget", "topic": topic}).status_code == 403
    assert agent.attempt("workspace_revise", action="forget", topic=topic)["code"] == "not_allowed"
    assert texts(briefing(hub, topic), "todo") == ["Keep"]


def test_old_names_keep_working_and_a_topic_can_be_renamed_back(hub):
    first, second = fresh(), fresh()
    remember(hub, first, todo=["One"])
    item = briefing(hub, first)["todo"][0]["id"]
    revise(hub, "rename", first, into=second)
    assert remember(hub, first, todo=["Two"])["topic"] == briefing(hub, first)["topic"] == second
    revise(hub, "rename", second, into=first.upper())
    shown = briefing(hub, second)
    assert (shown["topic"], shown["name"], shown["todo"][1]["id"]) == (first, first.upper(), item)


@pytest.mark.parametrize("action", ["rename", "merge"])
def test_every_way_of_reading_follows_a_topic_to_its_new_key(hub, action):
    old, new, word = fresh(), fresh(), fresh()
    remember(hub, old, todo=[f"Call {word} by 2031-01-05", "Pay"], decisions=["Keep the old logo"], status=["Going"])
    if action == "merge":
        remember(hub, new, links=["https://example.com"])
    revise(hub, action, old, into=new)
    assert not remember(hub, new, done=["Pay"])["unmatched"]
    asked = [{}, {"depth": "log"}, {"since": ago(days=1)}, {"as_of": ago(seconds=0)}, {"kind": "todo"}]
    for query, options in [(word, {}), (f"{new} {word}", {}), *((new, options) for options in asked)]:
        shown = briefing(hub, query, **options)
        assert shown["topic"] == new and f"Call {word}" in str(shown), options
    assert "Keep the old logo" in str(briefing(hub, new, depth="digest"))
    listed = {line["topic"]: line for line in hub.tool("workspace_topics", since=ago(minutes=5))["results"]}
    assert listed[new]["open_todo"] == 1 and old not in listed


def test_merging_joins_items_and_handoffs(hub):
    first, second = fresh(), fresh()
    remember(hub, first, todo=["Shared", "First only"], status=["Older"])
    hub.tool("workspace_handoff", action="send", topic=first, summary="Look")
    remember(hub, second, todo=["shared"], status=["Newer"])
    assert hub.attempt("workspace_revise", action="rename", topic=first, into=second)["code"] == "conflict"
    revise(hub, "merge", first, into=second)
    assert not revise(hub, "merge", second, into=first)["changed"]
    shown = briefing(hub, first)
    assert (shown["topic"], texts(shown, "todo"), texts(shown, "status")) == (
        second,
        ["shared", "First only"],
        ["Newer"],
    )
    assert [handoff["topic"] for handoff in shown["handoffs"]] == [second]


def test_a_stage_set_by_hand_outlasts_the_rules_and_an_archive(hub):
    topic = fresh()
    save(hub, topic, repo="some-repo", status=["Started"])
    assert [revise(hub, "stage", topic, stage=stage)["stage"] for stage in ("topic", "archive")] == ["topic", "archive"]
    remember(hub, topic, status=["Back at it"])
    assert briefing(hub, topic)["stage"] == "topic"
    assert revise(hub, "stage", topic, stage="auto")["stage"] == "project"


@pytest.mark.parametrize(
    ("arguments", "code", "field"),
    [
        ({"action": "delete"}, "invalid_request", "action"),
        ({"action": "retract"}, "invalid_request", "items"),
        ({"action": "forget", "topic": None}, "invalid_request", "topic"),
        ({"action": "forget", "into": "elsewhere"}, "invalid_request", "into"),
        ({"action": "forget", "topic": None, "items": ["Keep"]}, "invalid_request", "topic"),
        ({"action": "forget", "items": []}, "invalid_request", "items"),
        ({"action": "forget", "items": None}, "invalid_request", "items"),
        ({"action": "unmerge"}, "conflict", "topic"),
        ({"action": "pin"}, "invalid_request", "items"),
        ({"action": "forget", "items": ""}, "invalid_request", "items"),
        ({"action": "rename"}, "invalid_request", "into"),
        ({"action": "merge", "into": "no such topic at all"}, "not_found", "into"),
        ({"action": "stage", "topic": "no such topic at all", "stage": "project"}, "not_found", "topic"),
    ],
)
def test_bad_input_names_its_field_and_changes_nothing(hub, arguments, code, field):
    topic = fresh()
    remember(hub, topic, todo=["Keep"])
    before = briefing(hub, topic)
    error = hub.attempt("workspace_revise", **{"topic": topic} | arguments)
    assert (error["code"], error["field"], briefing(hub, topic)) == (code, field, before)


@pytest.mark.parametrize(
    ("forgotten", "other", "left"),
    [
        ("Budget is 100", "Budget is 1000000 for phase two", None),
        ("Budget is 100", "Budget is 100,000", None),
        ("Budget is 100", "Budget is 100 million", None),
        ("예산은 총 100", "예산은 총 100만원", None),
        ("500 per licence", "It costs 2,500 per licence", None),
        ("Ask the plan", "Task the planner", None),
        ("Budget is 100", "Note: budget is 100, for now", "Note: █████████████, for now"),
        ("암호명 푸른고래", "암호명 푸른고래를 쓴다", "████████를 쓴다"),
        ("Встреча в Istanbul", "No ВСТРЕЧА  в İstanbul", f"No {'█' * 19}"),
        (r"Cut 5% of C:\my_dir", r"So cut 5% of c:\MY_DIR", f"So {'█' * 19}"),
    ],
)
def test_forgetting_blots_a_quotation_and_no_part_of_a_longer_word_or_number(hub, forgotten, other, left):
    topic = fresh()
    remember(hub, topic, decisions=[forgotten, other])
    revise(hub, "forget", topic, items=[forgotten])
    assert texts(briefing(hub, topic), "decisions") == [left or other]


def test_forgetting_a_status_or_a_next_step_revives_no_earlier_one(hub):
    topic = fresh()
    remember(hub, topic, status=["Site is down"], next="Call the host", context=["The shop"])
    remember(hub, topic, status=["Fixed with outside help"], next="Pay the helper")
    revise(hub, "forget", topic, items=["Fixed with outside help", "Pay the helper"])
    for options in ({}, {"as_of": "2999-01-01"}):
        assert not {"status", "next", "earlier_next"} & briefing(hub, topic, **options).keys()
    assert all(line["text"] for line in briefing(hub, topic, depth="log")["log"])


def test_a_forget_names_the_items_that_still_hold_its_words(hub):
    topic, other, word = fresh(), fresh(), fresh("w")
    remember(hub, topic, decisions=[f"Codename is {word}"], todo=[f"Print the {word} stickers"])
    remember(hub, other, context=[f"Codename is {word}"])
    reply = revise(hub, "forget", topic, items=[f"Codename is {word}"])
    assert {(each["topic"], each["kind"]) for each in reply["still_mentioned"] if word in each["text"]} == {
        (topic, "todo"),
        (other, "context"),
    }


def test_a_merge_is_undone_with_what_was_written_under_each_name_since(hub):
    first, second, third = fresh(), fresh(), fresh()
    for topic in (first, second, third):
        remember(hub, topic, decisions=[f"Price of {topic}"])
    revise(hub, "merge", first, into=second)
    revise(hub, "merge", second, into=third)
    remember(hub, first, todo=["Written after"])
    assert revise(hub.agent(), "unmerge", first)["topic"] == first
    assert (texts(briefing(hub, first), "decisions"), texts(briefing(hub, first), "todo")) == (
        [f"Price of {first}"],
        ["Written after"],
    )
    assert texts(briefing(hub, second), "decisions") == [f"Price of {third}", f"Price of {second}"]
    revise(hub, "merge", first, into=second)
    assert briefing(hub, first)["topic"] == third
