import pytest

from tests.memory.support import briefing, recall, remember, size
from tests.support.hub import fresh

NAME = "아주 긴 이름의 최종 견적서 " * 5 + ".txt"


@pytest.fixture
def offer(hub):
    """A topic with a decision that rests on a file, the file, and its id."""
    topic, file = fresh(), hub.new_folder() / NAME
    file.write_text(f"Offer {topic}: 4,500,000 won")
    hub.finish("index")
    artifact = hub.tool("search_local", query=topic)["results"][0]["id"]
    assert not remember(hub, topic, decisions=["Accept the offer"], evidence=[artifact])["warnings"]
    return topic, file, artifact


def evidence(hub, topic):
    [only] = briefing(hub, topic)["decisions"][-1]["evidence"]
    return only


def test_recall_says_what_became_of_the_file(hub, offer):
    topic, file, artifact = offer
    file.touch()
    assert evidence(hub, topic) == {"id": artifact, "filename": NAME, "state": "unchanged"}
    assert evidence(hub.agent(scopes=["memory:read"]), topic) == {"id": artifact, "state": "unchanged"}
    original = file.read_text()
    file.write_text(original.replace("4,5", "5,4"))
    assert evidence(hub, topic)["state"] == "changed"
    file.write_text(original)
    assert evidence(hub, topic)["state"] == "unchanged"
    root = hub.stack.layout.documents
    away = root.rename(root.with_name("unplugged"))
    try:
        assert evidence(hub, topic)["state"] == "offline"
    finally:
        away.rename(root)
    file.unlink()
    hub.finish("index")
    assert evidence(hub, topic)["state"] == "missing"


def test_recall_points_at_a_later_version_of_the_file(hub, offer):
    topic, file, artifact = offer
    later = file.with_stem(f"{file.stem}v2")
    later.write_text(f"Offer {topic}: 4,300,000 won")
    hub.finish("index")
    assert evidence(hub, topic)["newer"]["filename"] == later.name
    assert evidence(hub.agent(scopes=["memory:read"]), topic) == {"id": artifact, "state": "unchanged"}


def test_file_names_count_against_the_budget(hub, offer):
    topic, _, artifact = offer
    remember(hub, topic, decisions=[f"Clause {n} stands" for n in range(8)], evidence=[artifact])
    for budget in (1000, 1500, 2000):
        reply = recall(hub, topic, budget=budget)
        assert size(reply) <= budget
        assert {item["evidence"][0]["filename"] for item in reply["results"][0]["decisions"]} == {NAME}


def test_an_id_that_search_never_gave_is_refused(hub):
    topic = fresh()
    error = hub.attempt("workspace_remember", topic=topic, decisions=["Accept"], evidence=["a" * 20])
    assert (error["code"], error["field"], recall(hub, topic)["layer"]) == ("not_found", "evidence", "none")


def test_memory_goes_on_while_search_hangs(hub, offer):
    topic, _, artifact = offer
    with hub.frozen("search"):
        assert evidence(hub, topic) == {"id": artifact, "state": "unknown"}
        assert remember(hub, topic, decisions=["Sign it"], evidence=[artifact])["warnings"]
    states = [item["evidence"][0]["state"] for item in briefing(hub, topic)["decisions"]]
    assert states == ["unknown", "unchanged"]


def test_a_recall_that_finds_nothing_points_at_documents_for_a_token_that_may_read_them(hub):
    word = fresh("w")
    (hub.new_folder() / "lease.txt").write_text(f"The {word} lease")
    hub.finish("index")
    assert [each["filename"] for each in hub.tool("workspace_recall", query=word)["documents"]] == ["lease.txt"]
    assert "documents" not in hub.agent(scopes=["memory:read"]).tool("workspace_recall", query=word)
