"""Which names are one topic, and which only look alike."""

from datetime import UTC, datetime

import pytest

from tests.memory.support import briefing, event_of, recall, remember, revise, texts
from tests.support.hub import fresh
from workspace_memory.publication import event_file


@pytest.mark.parametrize(
    ("one", "other"), [("C++ SDK", "C# SDK"), ("C SDK", "C++ SDK"), ("S24", "S24+"), ("release 2.10", "release 2.1.0")]
)
def test_a_symbol_or_a_number_tells_two_topics_apart(hub, one, other):
    stem = fresh()
    one, other = f"{stem} {one}", f"{stem} {other}"
    first = remember(hub, one, status=["First"])["topic"]
    assert recall(hub, other)["results"] == []
    assert first not in remember(hub, other, status=["Second"]).get("twins", ())
    assert [texts(briefing(hub, f"{name} 어디까지 했지?"), "status") for name in (one, other)] == [
        ["First"],
        ["Second"],
    ]
    revise(hub, "forget", other)
    assert texts(briefing(hub, one), "status") == ["First"]


@pytest.mark.parametrize("form", ["{} For Shop", "{}ForShop", "{}_for+shop", "{}/for.shop"])
def test_case_spacing_and_separators_do_not(hub, form):
    stem = fresh()
    remember(hub, f"{stem}-for-shop", todo=["One"])
    assert remember(hub, form.format(stem), todo=["Two"])["topic"] == f"{stem}-for-shop"


@pytest.mark.parametrize("asked", ["박민지", "박민주", "박민지 {}", "{} 박민주는 어디까지 했지?"])
def test_another_persons_name_does_not_pass_for_the_one_asked(hub, asked):
    word = fresh()
    name = f"{word} 박민수" if asked.startswith("{") else f"박민수 {word}"
    remember(hub, name, decisions=["박민수 연봉은 동결"])
    assert "동결" not in str(recall(hub, asked.format(word)))
    revise(hub, "forget", name)


def test_a_topic_that_format_1_filed_without_its_symbols_is_found_and_written_to_by_its_name(hub):
    stem = fresh()
    body = {"lists": {"todo": ["Port it"]}, "name": f"{stem} C++ SDK"}
    old = event_of("note", datetime.now(UTC), f"{stem}-c-sdk", "codex", body)
    assert old.version == 1
    hub.api("POST", "/import", {"records": [{"event": event_file.fields_of(old)}]})
    assert remember(hub, f"{stem} C++ SDK", todo=["Test it"])["topic"] == f"{stem}-c-sdk"
    remember(hub, f"{stem} C# SDK", todo=["Other"])
    shown = briefing(hub, f"{stem} c++ sdk")
    assert (shown["found_by"], texts(shown, "todo")) == ("name", ["Test it", "Port it"])


def test_twins_are_named_until_they_are_merged_or_kept_apart(hub):
    first, second = fresh(), fresh()

    def twins(topic):
        # Other tests' topics share this server, and random names can look alike to the model.
        return [name for name in briefing(hub, topic).get("twins", ()) if name.startswith((first, second))]

    for topic in (first, second):
        remember(hub, topic, todo=["One"])
        assert "merge" in remember(hub, topic + "s", todo=["Two"])["settle"]
        assert (twins(topic), twins(topic + "s")) == ([topic + "s"], [topic])
    revise(hub, "merge", first + "s", into=first)
    assert not remember(hub, second + "s", keep=[second])["unmatched"]
    assert not any(twins(topic) for topic in (first, second, second + "s"))
    revise(hub, "unmerge", first + "s")
    assert not twins(first)
