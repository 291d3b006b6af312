from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.memory.support import briefing, memory_of_stack, recall, remember, texts
from tests.support.hub import fresh


def test_a_reversed_decision_and_a_finished_todo_leave_the_briefing(hub):
    topic = fresh()
    remember(hub, topic, decisions=["Use SQLite"], todo=["Add the rate limiter", "Run the drill"])
    old = briefing(hub, topic)["decisions"][0]
    remember(hub, topic, decisions=["Use PostgreSQL"], replaces=[old["id"]], done=["add the  RATE limiter!"])
    now = briefing(hub, f"{topic} sqlite limiter")
    assert (texts(now, "decisions"), texts(now, "todo")) == (["Use PostgreSQL"], ["Run the drill"])
    assert {(m["kind"], m["state"]) for m in now["matches"]} == {("decision", "replaced"), ("todo", "done")}
    assert old["id"] in [match["id"] for match in now["matches"]]


def test_a_near_miss_closes_nothing_and_offers_candidates(hub):
    topic = fresh()
    remember(hub, topic, todo=["Add the rate limiter", "견적서 보내기"])
    reply = remember(hub, topic, done=["add limiter", "견적서 발송", "Paint the shed"])
    offered = [[candidate["text"] for candidate in miss["candidates"]] for miss in reply["unmatched"]]
    assert offered == [["Add the rate limiter"], ["견적서 보내기"], []]
    assert len(briefing(hub, topic)["todo"]) == 2


def test_an_id_closes_only_its_own_kind_in_its_own_topic(hub):
    topic, other = fresh(), fresh()
    remember(hub, topic, decisions=["Ship"], todo=["Pack"])
    shown = briefing(hub, topic)
    decision, todo = shown["decisions"][0]["id"], shown["todo"][0]["id"]
    assert len(remember(hub, topic, done=[decision], replaces=[todo])["unmatched"]) == 2
    assert len(remember(hub, other, done=[todo])["unmatched"]) == 1
    assert briefing(hub, topic)["decisions"] + briefing(hub, topic)["todo"] == shown["decisions"] + shown["todo"]


def test_a_repeated_todo_shows_once_and_closes_for_good(hub):
    topic = fresh()
    remember(hub, topic, todo=["Send the draft", "send the draft"])
    first = briefing(hub, topic)["todo"]
    remember(hub, topic, todo=["Send the draft."])
    assert len(first) == 1 and texts(briefing(hub, topic), "todo") == ["Send the draft."]
    remember(hub, topic, done=[first[0]["id"]])
    assert "todo" not in briefing(hub, topic)


def test_a_todo_can_be_opened_again_and_its_old_id_does_not_close_it(hub):
    topic = fresh()
    remember(hub, topic, todo=["Water the plants"])
    old = briefing(hub, topic)["todo"][0]["id"]
    remember(hub, topic, done=[old])
    remember(hub, topic, todo=["Water the plants"])
    assert remember(hub, topic, done=[old])["unmatched"] == [{"text": old, "candidates": [], "state": "done"}]
    assert texts(briefing(hub, topic), "todo") == ["Water the plants"]


def test_a_finished_next_step_is_not_offered_and_no_older_one_returns(hub):
    topic = fresh()
    remember(hub, topic, next="Write the plan")
    remember(hub, topic, todo=["Run the drill"], next="Run the drill.")
    assert briefing(hub, topic)["next"] == "Run the drill."
    remember(hub, topic, done=[briefing(hub, topic)["todo"][0]["id"]])
    assert "next" not in briefing(hub, topic)


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ("We will deploy orion on Friday", "We will not deploy orion on Friday"),
        ("Use SQLite for the database", "Use PostgreSQL for the database"),
        ("금요일에 배포한다", "금요일에는 배포하지 않는다"),
        ("데이터베이스는 SQLite를 쓴다", "데이터베이스는 PostgreSQL을 쓴다"),
    ],
)
def test_an_opposite_is_kept_and_flagged(hub, earlier, later):
    topic = fresh()
    remember(hub, topic, decisions=[earlier, "Use green for the logo", "회의는 월요일에 한다"])
    assert [each["text"] for each in remember(hub, topic, decisions=[later])["possible_conflicts"]] == [earlier]
    assert texts(briefing(hub, topic), "decisions")[:2] == [later, earlier]
    assert not remember(hub, topic, decisions=[later], replaces=[earlier])["possible_conflicts"]


def test_a_request_id_belongs_to_its_agent(hub):
    topic, first, second = fresh(), hub.agent(), hub.agent()
    note = {"todo": ["Once"], "done": ["Unknown"], "request_id": "r1"}
    saved = remember(first, topic, **note)
    assert remember(first, topic, **note) == saved | {"changed": False}
    reused = remember(first, topic, todo=["Other"], request_id="r1")
    assert not reused["changed"] and "nothing was saved" in reused["warnings"][0]
    assert remember(second, topic, todo=["Theirs"], request_id="r1")["changed"]
    assert texts(briefing(hub, topic), "todo") == ["Theirs", "Once"]


def test_a_name_in_any_form_is_one_topic(hub):
    word = fresh()
    assert remember(hub, f"고객 제안서 ({word.title()})", todo=["하나"])["topic"] == f"고객-제안서-{word}"
    remember(hub, f"고객_제안서/{word.upper()} ✨\ufe0f", todo=["둘"])
    shown = briefing(hub, f"고객제안서{word}")
    assert (shown["name"], texts(shown, "todo")) == (f"고객 제안서 ({word.title()})", ["둘", "하나"])


def test_a_misspelt_name_starts_a_topic_and_says_so(hub):
    topic = fresh()
    remember(hub, topic, todo=["One"])
    assert topic in remember(hub, topic + "s", todo=["Two"])["warnings"][0]


def test_unused_inputs_may_be_null_or_empty_and_lists_may_be_json_text(hub):
    topic = fresh()
    remember(hub, topic, todo='["One"]', status=None, decisions="", links=[], next=None, model="")
    assert texts(briefing(hub, topic), "todo") == ["One"]


def test_reads_go_on_while_writers_wait_for_a_long_write(hub):
    topic = fresh()
    remember(hub, topic, todo=["Before"])
    with memory_of_stack(hub.stack) as memory, ThreadPoolExecutor(12) as pool:
        with memory.writing():
            writes = [pool.submit(remember, hub, topic, todo=[f"Task {n}"]) for n in range(12)]
            assert all(texts(briefing(hub, topic), "todo") == ["Before"] for _ in range(5))
        assert all(write.result()["changed"] for write in writes)


def test_text_stays_text(hub):
    topic, text = fresh(), '\'; DROP TABLE events; -- %s {x} <b>\\ "q" 🐘\ttab\nline'
    remember(hub, topic, context=[text])
    assert texts(briefing(hub, f"{topic} {text}"), "context") == [text]


@pytest.mark.parametrize(
    ("arguments", "code", "field"),
    [
        ({}, "invalid_request", "status"),
        ({"topic": "?!", "todo": ["x"]}, "invalid_request", "topic"),
        ({"decision": ["x"]}, "invalid_request", "decision"),
        ({"todo": "x"}, "invalid_request", "todo"),
        ({"todo": ["x"], "evidence": ["abc"]}, "invalid_request", "evidence"),
        ({"todo": ["x"], "next": "call 010-" + "2345-6789"}, "sensitive_content", "next"),
        ({"done": ["see /home/" + "minsu/plan.md"]}, "sensitive_content", "done"),
        ({"links": ["https://app:" + "Tr0ub4dor3@db.example.net/x"]}, "sensitive_content", "links"),
    ],
)
def test_bad_input_names_its_field_and_stores_nothing(hub, arguments, code, field):
    topic = fresh()
    error = hub.attempt("workspace_remember", **{"topic": topic} | arguments)
    assert (error["code"], error["field"]) == (code, field)
    assert hub.request("POST", "/notes", {"topic": topic} | arguments).json() == error
    assert recall(hub, topic)["layer"] == "none"


def test_each_miss_gets_its_own_candidates_and_gets_them_again_on_a_retry(hub):
    topic = fresh()
    remember(hub, topic, todo=["Add the rate limiter", "Book the venue", "Paint"])
    remember(hub, topic, done=["Paint"])
    note = {"done": ["book venue", "Paint", "add limiter"], "request_id": topic}
    first, again = ([texts(miss, "candidates") for miss in remember(hub, topic, **note)["unmatched"]] for _ in range(2))
    assert first == [["Book the venue"], [], ["Add the rate limiter"]]
    assert again == [first[0], first[2]]
