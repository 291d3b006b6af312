"""Memory in other words, and in the other language."""

import pytest

from tests.memory.support import briefing, recall, remember, revise, texts
from tests.support.hub import eventually, fresh

TERMS = "대금은 30/40/30 세 번에 나눠 받기로 함"


@pytest.fixture
def topic(owner):
    name = fresh()
    decisions = [TERMS, "Buttons are teal", "Host the site on a rented server in Seoul"]
    remember(owner, name, decisions=decisions, todo=["Order two barcode scanners", "회의실 예약하기"])
    owner.finish("embed")
    yield name
    revise(owner, "forget", name)


@pytest.mark.parametrize(
    ("question", "answer"),
    [("what are the payment terms?", TERMS), ("버튼은 무슨 색으로 하기로 했나요?", "Buttons are teal")],
)
def test_a_question_finds_its_answer_in_the_other_language(owner, topic, question, answer):
    shown = briefing(owner, question, budget=1500)
    assert (shown["topic"], shown["found_by"], shown["matches"][0]["text"]) == (topic, "meaning", answer)
    assert texts(briefing(owner, f"{topic} {question}"), "matches")[0] == answer


@pytest.mark.parametrize("query", ["submarine zoology", "30/50/20", "barcode_reader.py"])
def test_what_is_unrelated_or_exact_brings_no_neighbour(owner, topic, query):
    assert all(each["found_by"] != "meaning" for each in recall(owner, query)["results"])


def test_a_note_in_the_other_language_marks_what_it_finished_or_reversed(owner, topic):
    receipt = remember(owner, topic, done=["바코드 스캐너 두 대 주문 완료"], decisions=["버튼 색은 주황색으로 변경"])
    assert texts(receipt["unmatched"][0], "candidates")[0] == "Order two barcode scanners"
    assert texts(receipt, "possible_conflicts")[0] == "Buttons are teal"
    shown = briefing(owner, topic)
    marked = {each["text"] for each in shown["decisions"] + shown["todo"] if "later" in each}
    assert marked == {"Order two barcode scanners", "Buttons are teal"}


def test_a_note_written_while_the_embedder_is_down_is_saved_and_marks_afterwards(owner, topic):
    with owner.without("embedder"):
        assert remember(owner, topic, done=["바코드 스캐너 두 대 주문 완료"])["changed"]
        assert "words only" in recall(owner, "what are the payment terms?")["notice"]
    assert eventually(lambda: briefing(owner, topic)["todo"][0].get("later"), 120)["text"].startswith("바코드")


def test_a_translated_name_and_a_description_are_twins(owner):
    remember(owner, "고객 제안서", context=["한빛물산에 낼 제안서"])
    owner.finish("embed")
    assert remember(owner, "customer proposal", todo=["Draft the proposal for Hanbit"])["twins"] == ["고객-제안서"]
    assert "twins" not in remember(owner, "garden", todo=["Plant tomatoes"])
    remember(owner, "dentbook", context=["미소치과의 온라인 예약 앱을 만든다"])
    owner.finish("embed")
    assert remember(owner, "미소치과 예약 앱", todo=["결제 붙이기"])["twins"] == ["dentbook"]
    for name in ("고객 제안서", "customer proposal", "garden", "dentbook", "미소치과 예약 앱"):
        revise(owner, "forget", name)


def test_the_model_hides_no_topic_that_has_the_same_words(owner):
    word, decided, chatty = fresh(), fresh(), fresh()
    remember(owner, decided, decisions=[f"Take {word} instead of cron for nightly jobs, since failed runs are retried"])
    remember(owner, chatty, context=[f"Reports come from {word}"])
    owner.finish("embed")
    assert {each["topic"] for each in recall(owner, f"why did we favour {word}")["results"]} >= {decided, chatty}
