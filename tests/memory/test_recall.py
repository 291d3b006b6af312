import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ai_workspace.api.notes import LISTS
from ai_workspace.api.recall import Recall
from tests.memory.support import ago, briefing, recall, remember, revise, save, size, texts
from tests.support.hub import fresh
from tests.support.stacks import MEMORY_ONLY, running_hub


@pytest.fixture(scope="module")
def office():
    """A memory whose whole contents are known, for questions that name no topic."""
    with running_hub(MEMORY_ONLY) as hub:
        assert recall(hub, "where did we leave off?") | {"trust": ""} == {
            "ok": True,
            "layer": "none",
            "results": [],
            "suggestions": [],
            "trust": "",
        }
        save(hub, "atlas", 40, repo="billing-api", decisions=["Invoices are signed with Ed25519"], todo=["Rotate keys"])
        save(hub, "atlas-mobile", 30, status=["Café ordering screen is done", "東京都の店舗を追加"])
        save(hub, "sprint-12", 20, status=["Логирование включено"])
        save(hub, "slack-bot", 10, status=["ExampleCo Slack 권한은 읽기 전용으로 받았다"])
        save(hub, "status", 9, context=["The uptime page"])
        for session in ("one", "two"):
            save(hub, "newsletter", 8, envelope={"session": session}, business=True, context=[f"Issue {session}"])
        save(hub, "garden", 1, status=["Planted tomatoes"])
        remember(
            hub, "고객 제안서", decisions=["유지보수비용은 연 2,200,000원으로 한다"], status=["집에서 견적서를 보냈다"]
        )
        yield hub


@pytest.mark.parametrize(
    ("query", "topic", "found_by"),
    [
        ("ATLAS", "atlas", "name"),
        ("where did we leave off on Atlas Mobile?", "atlas-mobile", "name"),
        ("AtlasMobile 어디까지 했지?", "atlas-mobile", "name"),
        ("atlas는 어떻게 됐어?", "atlas", "name"),
        ("atlas어디까지했지", "atlas", "name"),
        ("what's the status of atlas?", "atlas", "name"),
        ("billing api", "atlas", "name"),
        ("status", "status", "name"),
        ("status 어디까지 했지?", "status", "name"),
        ("고객제안서를 이어서 하자", "고객-제안서", "name"),
        (unicodedata.normalize("NFD", "지난번에 고객 제안서 보여줘"), "고객-제안서", "name"),
        ("atlsa", "atlas", "similar_name"),
        ("resume atlas mobiel", "atlas-mobile", "similar_name"),
        ("고객 제안소 어디까지 했지", "고객-제안서", "similar_name"),
        ("how is an invoice signed?", "atlas", "contents"),
        ("예전에 ExampleCo Slack 권한 얘기한것찾아봐", "slack-bot", "contents"),
        ("견적서는", "고객-제안서", "contents"),
        ("유지보수 비용", "고객-제안서", "contents"),
        ("2200000", "고객-제안서", "contents"),
        ("집", "고객-제안서", "contents"),
        ("cafe", "atlas-mobile", "contents"),
        ("東京", "atlas-mobile", "contents"),
        ("логирование", "sprint-12", "contents"),
        ("bot", "slack-bot", "contents"),
    ],
)
def test_finds_one_topic(office, query, topic, found_by):
    assert [(each["topic"], each["found_by"]) for each in recall(office, query)["results"]] == [(topic, found_by)]


@pytest.mark.parametrize(
    "query", ["submarine zoology", "2300000", "잠수함 연구는 어디까지 했지?", "where did we leave off on zeppelin"]
)
def test_unrelated_words_find_nothing_and_topics_are_suggested(office, query):
    reply = recall(office, query)
    assert (reply["layer"], reply["results"], len(reply["suggestions"])) == ("none", [], 5)


def test_another_number_is_not_a_typo(office):
    reply = recall(office, "sprint-13")
    assert (reply["results"], reply["suggestions"][0]) == ([], "sprint-12")


def test_a_name_in_the_question_by_chance_does_not_hide_the_answer(office):
    assert [each["topic"] for each in recall(office, "garden invoices")["results"]] == ["garden", "atlas"]


@pytest.mark.parametrize(
    ("query", "topics"),
    [
        ("What did we do today?", ["고객-제안서"]),
        ("오늘 뭐 했지?", ["고객-제안서"]),
        ("what did we ship yesterday", ["garden"]),
        ("어제 한 일 알려줘", ["garden"]),
        ("최근 결정사항", ["고객-제안서", "atlas"]),
        ("recent decisions", ["고객-제안서", "atlas"]),
        ("남은 할 일", ["atlas"]),
        ("내 할 일 뭐 남았어?", ["atlas"]),
        ("오늘 할 일", ["atlas"]),
        ("what did we do 10 days ago?", ["slack-bot"]),
        ("20일 전에 뭐 했지?", ["sprint-12"]),
        ("what did we decide 40 days ago", ["atlas"]),
        ("최근 3일 동안 한 일", ["고객-제안서", "garden"]),
        ("since yesterday", ["고객-제안서", "garden"]),
        ("project candidates", ["newsletter"]),
        ("프로젝트 후보 보여줘", ["newsletter"]),
    ],
)
def test_questions_with_no_topic(office, query, topics):
    assert [each["topic"] for each in recall(office, query)["results"]] == topics


@pytest.mark.parametrize("query", ["Where did we leave off?", "어디까지 했지?", "이어서 하자"])
def test_resuming_with_no_topic_gives_the_newest_and_counts_the_rest(office, query):
    reply = recall(office, query)
    assert [each["topic"] for each in reply["results"]][:2] == ["고객-제안서", "garden"]
    assert len(reply["results"]) + reply["omitted"]["results"] == 8


def test_layer_and_age(office):
    assert [recall(office, query)["layer"] for query in ("garden", "atlas", "garden atlas")] == [
        "warm",
        "refined",
        "mixed",
    ]
    assert briefing(office, "atlas")["age_days"] == 40 and "age_days" not in briefing(office, "garden")


def test_topics_are_listed_newest_first_with_filters_and_pages(office):
    page = office.tool("workspace_topics", limit=2)
    assert ([row["topic"] for row in page["results"]], page["omitted"]) == (["고객-제안서", "garden"], 6)
    [atlas] = office.api("GET", "/topics", stage="project")["results"]
    assert (atlas["topic"], atlas["repo"], atlas["open_todo"]) == ("atlas", "billing-api", 1)
    assert len(office.tool("workspace_topics", since=ago(days=2))["results"]) == 2


def test_one_item_with_all_the_words_outranks_short_ones_with_some(hub):
    right, wrong, (a, b, c) = fresh(), fresh(), (fresh("w") for _ in range(3))
    remember(hub, right, decisions=[f"Use {a} for the {b} {c}, because the team has run it in production for years"])
    remember(hub, wrong, todo=[f"{a} {b}", f"{b} {c}", f"{a} {c}"])
    assert briefing(hub, f"{a} {b} {c}")["topic"] == right


def test_other_agents_at_work_are_named(hub):
    topic, first, second = fresh(), hub.agent(), hub.agent()
    save(hub.agent(), topic, envelope={"stamp": ago(minutes=16)}, status=["Earlier"])
    remember(first, topic, status=["Editing"])
    assert briefing(second, topic)["active_agents"] == [first.name]
    assert "active_agents" not in briefing(first, topic)


@pytest.fixture(scope="module")
def story(hub):
    topic = fresh()
    save(hub, topic, 70, decisions=["Host the wiki on Render"], todo=["Buy the domain"], status=["Planning the wiki"])
    save(hub, topic, 35, todo=["Migrate the wiki pages"], status=["Migrating the wiki"], context=["위키 이전 계획"])
    remember(hub, topic, decisions=["Host it at home"], replaces=["Host the wiki on Render"], done=["Buy the domain"])
    return topic


def test_as_of_gives_the_state_back_then(hub, story):
    then = briefing(hub, story, as_of=ago(days=50))
    assert [texts(then, name) for name in ("decisions", "todo", "status")] == [
        ["Host the wiki on Render"],
        ["Buy the domain"],
        ["Planning the wiki"],
    ]
    asked = briefing(hub, f"{story} render home", as_of=ago(days=50))["matches"]
    assert (asked[0]["text"], asked[0]["state"]) == ("Host the wiki on Render", "current") and "at home" not in str(
        asked
    )
    assert recall(hub, story, as_of=ago(days=80))["layer"] == "none"


def test_since_gives_what_was_added_and_what_was_closed(hub, story):
    changes = briefing(hub, story, since=ago(days=10)[:10])
    assert [name for name in LISTS if name in changes] == ["decisions"]
    assert {(m["text"], m["state"]) for m in changes["matches"]} == {
        ("Host the wiki on Render", "replaced"),
        ("Buy the domain", "done"),
    }


def test_an_offset_whose_plus_was_not_escaped_is_understood(hub, story):
    reply = hub.http.get(f"/api/v1/recall?query={story}&as_of={ago(days=50)}")
    assert texts(reply.json()["results"][0], "status") == ["Planning the wiki"]


def test_the_log_is_in_order_and_marks_what_no_longer_holds(hub, story):
    shown = briefing(hub, story, depth="log")
    assert [line["at"] for line in shown["log"]] == sorted(line["at"] for line in shown["log"])
    assert [(line["kind"], line.get("state")) for line in shown["log"] if "Render" in line["text"]] == [
        ("decision", "replaced"),
        ("replaced", None),
    ]
    assert [day.get("status") for day in shown["days"]] == [None, "Migrating the wiki", "Planning the wiki"]


def test_the_digest_goes_month_by_month_with_keywords(hub, story):
    newest, middle, oldest = briefing(hub, story, depth="digest")["months"]
    assert newest["decisions"] == ["Host it at home"] and "decisions" not in oldest
    assert "위키" in middle["keywords"] and "render" in oldest["keywords"]
    assert oldest["counts"] == {"decision": 1, "todo": 1, "status": 1}


@pytest.fixture(scope="module")
def crowded(hub):
    """Three related topics with long names, texts of every length, and more of everything than any budget holds."""
    word, names = fresh("w"), ["가" * 55 + " " + fresh(), fresh(), fresh()]
    remember(hub, names[1], decisions=["Invoices are signed with Ed25519"])
    for n in range(36):
        lines = [f'{word} {n}-{k} "따옴표" ' + "긴 글\t" * ((n * 7 + k * 13) % 23) for k in range(6)]
        lists = {"decisions": lines[:3], "todo": lines[3:], "context": ["맥" * 590 + str(n)], "status": lines[:2]}
        remember(hub, names[n % 3], **lists, links=[f"https://example.net/{n}"], next="다음 " * 199)
        hub.tool("workspace_handoff", action="send", topic=names[n % 3], summary=lines[0])
    remember(
        hub,
        names[0],
        rules=["규칙 " * 50],
        todo=["Renew it"],
        due="2026-01-01",
        done=["Renewed it"],
        status=["Aside"],
        branch="side",
    )
    revise(hub, "retract", names[0], items=[briefing(hub, names[0])["decisions"][0]["id"]])
    return word, names


@settings(max_examples=120)
@given(
    budget=st.integers(1000, 1400) | st.integers(1000, 32_000),
    asked=st.sampled_from(["{0}", "{1} {word}", "{word}", "{1} {2}", "today", "recent decisions", "zzzqqq"]),
    options=st.sampled_from(
        [
            {},
            {},
            {"depth": "log"},
            {"depth": "digest"},
            {"since": "2026-01-01"},
            {"as_of": "2999-01-01"},
            {"kind": "todo"},
            {"branch": "side"},
        ]
    ),
)
def test_no_reply_exceeds_its_budget_and_all_that_is_cut_is_counted(hub, crowded, budget, asked, options):
    word, names = crowded
    sent = hub.request("GET", "/recall", query=asked.format(*names, word=word), budget=budget, **options)
    reply = sent.json()
    assert len(sent.content) == size(reply) <= budget
    assert Recall(**reply).model_dump(exclude_none=True, by_alias=True) == reply
    for result in reply["results"]:
        if result["topic"] == names[2] and not options.keys() & {"depth", "kind"} and "decisions" not in asked:
            counted = [len(result.get(name, ())) + result["omitted"].get(name, 0) for name in (*LISTS, "handoffs")]
            assert counted == [12, 2, 36, 36, 0, 12, 12]


def test_every_list_keeps_an_item(hub, crowded):
    shown = briefing(hub, crowded[1][1], budget=6000)
    assert all(shown.get(name) for name in ("context", "status", "decisions", "todo", "links", "handoffs", "next"))


def test_an_old_answer_comes_first_and_marked(hub):
    topic, answer = fresh(), "Invoices are signed with Ed25519"
    remember(hub, topic, decisions=[answer])
    for n in range(4):
        remember(hub, topic, decisions=[f"Choice {n}{k} about the layout" for k in range(8)])
    tight, roomy = (briefing(hub, f"{topic} how are invoices signed?", budget=budget) for budget in (1000, 8000))
    assert [(match["text"], match["state"]) for match in tight["matches"]][:1] == [(answer, "current")]
    assert (texts(roomy, "decisions")[-1], texts(roomy, "matches")[0], roomy["omitted"]) == (answer, answer, {})


def test_a_question_that_names_no_topic_gets_its_answer_and_no_whole_briefing(hub):
    topic, word = fresh(), fresh("w")
    remember(hub, topic, decisions=[f"Use {word} for the event bus", *(f"Choice {n}" for n in range(30))])
    shown = briefing(hub, f"why did we pick {word}?")
    assert list(shown).index("matches") < list(shown).index("decisions") and word in texts(shown, "matches")[0]
    assert len(shown["decisions"]) <= 2 and len(shown["decisions"]) + shown["omitted"]["decisions"] == 31


@pytest.mark.parametrize("line", ["Ingest reads from {word}", "Ingest {n} reads from {word}"])
def test_a_line_that_is_said_many_times_hides_no_answer(hub, line):
    word, chatty = fresh("w"), fresh()
    remember(hub, fresh(), decisions=[f"Use {word} over RabbitMQ for the event bus, because we need replay"])
    for _ in range(2):
        remember(hub, chatty, context=[line.format(word=word, n=n) for n in range(40)])
    assert "need replay" in str(recall(hub, f"why {word}"))


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("query", " "),
        ("query", "a\x00"),
        ("budget", 999),
        ("budget", "many"),
        ("depth", "all"),
        ("kind", "poems"),
        ("due_before", "soon"),
        ("since", "last spring"),
    ],
)
def test_bad_input_names_its_field(hub, field, value):
    arguments = {"query": "atlas"} | {field: value}
    error = hub.attempt("workspace_recall", **arguments)
    assert (error["code"], error["field"]) == ("invalid_request", field)
    assert hub.request("GET", "/recall", **arguments).json() == error
