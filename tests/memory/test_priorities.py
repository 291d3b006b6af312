"""Rules, preferences and deadlines: what a briefing holds however old it is."""

from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from tests.memory.support import briefing, recall, remember, revise, size, texts
from tests.support.hub import fresh
from workspace_memory.model.deadlines import deadline_in
from workspace_memory.recall.periods import take_period

WEDNESDAY = date(2026, 12, 16)


def day(offset):
    return (datetime.now(ZoneInfo("Asia/Seoul")) + timedelta(days=offset)).date().isoformat()


def test_the_goal_prohibitions_rules_and_deadlines_are_cut_last(hub):
    topic = fresh()
    first = {"context": ["A shop for used cameras"], "decisions": ["운영 DB에는 절대 쓰지 말 것", "Prices exclude VAT"]}
    remember(hub, topic, **first, todo=[f"Renew the NDA by {day(3)}"], rules=["Release notes in Korean"])
    remember(hub, topic, context=["Goal: lift the click rate by 5%"])
    revise(hub, "pin", topic, items=["Prices exclude VAT"])
    for batch in "ab":
        remember(
            hub, topic, **{name: [f"{name} {batch}{n}" for n in range(40)] for name in ("context", "decisions", "todo")}
        )
    shown = briefing(hub, topic, budget=2000)
    assert sorted(texts(shown, "rules")) == ["Prices exclude VAT", "Release notes in Korean"]
    assert all(words in str(shown) for words in ("used cameras", "click rate", "절대", "Renew the NDA"))
    assert len(shown["decisions"]) + shown["omitted"]["decisions"] == 81


def test_unpinning_gives_an_item_back_to_its_list(hub):
    topic = fresh()
    remember(hub, topic, context=["Staff only"], rules=["Sign every build"])
    assert revise(hub, "pin", topic, items=["Staff only"])["changed"]
    assert not revise(hub, "pin", topic, items=["Staff only"])["changed"]
    revise(hub, "unpin", items=[each["id"] for each in briefing(hub, topic)["rules"]])
    shown = briefing(hub, topic)
    assert [texts(shown, name) for name in ("rules", "context", "decisions")] == [
        [],
        ["Staff only"],
        ["Sign every build"],
    ]


def test_preferences_are_in_every_reply_within_bounds_and_are_retired_from_any_topic(hub):
    topic, other, wishes = fresh(), fresh(), [f"Sign mail as {fresh('w')}" for _ in range(20)]
    remember(hub, other, status=["Started"])
    remember(hub, topic, preferences=wishes)
    try:
        reply = recall(hub, other)
        assert size(reply["preferences"]) <= 800 and len(reply["preferences"]) + reply["omitted"]["preferences"] == 20
        assert texts(recall(hub, fresh(), budget=32_000), "preferences") == wishes
        assert not recall(hub, topic)["results"] and "preferences" not in str(hub.tool("workspace_topics")["results"])
        revise(hub, "forget", other, items=[reply["preferences"][0]["id"]])
    finally:
        assert len(remember(hub, other, replaces=wishes)["unmatched"]) == 1
    assert "preferences" not in recall(hub, other)


def test_one_agenda_across_topics_has_the_overdue_first(hub):
    late, soon, far = fresh(), fresh(), fresh()
    remember(hub, far, todo=["Plan the trip"], due=day(60))
    remember(hub, soon, todo=["Undated", f"Book the hall by {day(2)}", "내일까지 견적서 보내기"], decisions=["Other"])
    remember(hub, late, todo=["Pay the rent"], due=day(-2))
    remember(hub, late, todo=["pay the rent"])

    def agenda(query, **options):
        results = recall(hub, query, budget=32_000, **options)["results"]
        own = [each for each in results if each["topic"] in (late, soon, far)]
        assert not any("decisions" in each for each in own)
        return [(todo["due"], todo.get("overdue", False)) for each in own for todo in each["todo"]]

    assert agenda("everything", due_before=day(3)) == [(day(-2), True), (day(1), False), (day(2), False)]
    assert (
        agenda("what is overdue?")
        == agenda("Is there anything I'm late on?")
        == agenda("기한 지난 거")
        == [(day(-2), True)]
    )
    assert agenda(f"{soon} deadlines") == [(day(1), False), (day(2), False)]


def test_a_list_across_topics_counts_all_that_it_leaves_out(hub):
    for _ in range(6):
        remember(hub, fresh(), failed_approaches=[f"Attempt {n} timed out" for n in range(5)])

    def counted(budget):
        reply = recall(hub, "what did we try that failed?", budget=budget)
        within = (
            len(each.get("failed_approaches", ())) + each["omitted"].get("failed_approaches", 0)
            for each in reply["results"]
        )
        return sum(within) + reply.get("omitted", {}).get("failed_approaches", 0)

    assert counted(1000) == counted(32_000) >= 30


@pytest.mark.parametrize(
    ("text", "due"),
    [
        ("Renew it by 2027-01-15", "2027-01-15"),
        ("Send the draft by tomorrow", "2026-12-17"),
        ("Reply by Friday.", "2026-12-18"),
        ("Reply by EOD Monday", "2026-12-21"),
        ("Slides due next Tuesday", "2026-12-22"),
        ("File taxes before Jan 25th", "2027-01-25"),
        ("Deadline: 3 March 2028", "2028-03-03"),
        ("Pay by the end of the month", "2026-12-31"),
        ("Ship by end of week", "2026-12-18"),
        ("Answer within 2 weeks", "2026-12-30"),
        ("Was due 12/1", "2026-12-01"),
        ("내일까지 견적서 보내기", "2026-12-17"),
        ("다음 주 금요일까지 초안", "2026-12-25"),
        ("1월 5일(화) 오후 3시까지 제출", "2027-01-05"),
        ("이번 달 말까지 정산", "2026-12-31"),
        ("25일까지 입금", "2026-12-25"),
        ("3일 이내 회신", "2026-12-19"),
        ("보고서 (마감: 12/24)", "2026-12-24"),
        ("Sort by date", None),
        ("Check the logs from Friday", None),
        ("Fix the bug reported by May", None),
        ("Scale by 1/2", None),
        ("Compare with 2026-01-05 before merging", None),
        ("12월 1일 회의록 정리", None),
        ("어제까지의 매출 집계", None),
        ("끝까지 검토하기", None),
        ("Done by 2026-13-45", None),
    ],
)
def test_a_deadline_is_read_against_the_day_of_writing(text, due):
    assert deadline_in(text, WEDNESDAY) == (due and date.fromisoformat(due))


@pytest.mark.parametrize(
    ("words", "first", "last"),
    [
        ("3 days ago", "2026-12-13", "2026-12-13"),
        ("사흘 전에", "2026-12-13", "2026-12-13"),
        ("two weeks ago", "2026-11-30", "2026-12-06"),
        ("지난달에", "2026-11-01", "2026-11-30"),
        ("11월에", "2026-11-01", "2026-11-30"),
        ("in march", "2026-03-01", "2026-03-31"),
        ("지난주부터", "2026-12-07", "2026-12-16"),
        ("on monday", "2026-12-14", "2026-12-14"),
        ("작년에", "2025-01-01", "2025-12-31"),
        ("예전에", None, "2026-12-09"),
    ],
)
def test_a_question_names_its_span_of_time(words, first, last):
    rest, period = take_period(f"x {words} y")
    assert (rest.split(), period(WEDNESDAY)) == (
        ["x", "y"],
        (first and date.fromisoformat(first), date.fromisoformat(last)),
    )
