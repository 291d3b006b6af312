"""Memory's vectors, through the functions that recall and the hints of a write call."""

from dataclasses import replace

import pytest

from ai_workspace.common.meaning.ranking import cosine
from ai_workspace.common.meaning.store import Among, digest_of
from tests.memory.support import memory_of_stack
from tests.support.hub import eventually, fresh
from workspace_memory.meaning.store import ITEMS, nearest_items

PAYMENT, LOGO = "대금은 30/40/30 세 번에 나눠 받기로 함", "The logo stays dark green"


@pytest.fixture
def memory(owner):
    with memory_of_stack(owner.stack, embedder_url=owner.stack.layout.url("embedder")) as memory:
        yield memory


def stored(memory, *texts):
    with memory.reading() as context:
        return len(ITEMS.stored(context.connection, list(map(digest_of, texts))))


def test_items_are_embedded_by_themselves_and_the_nearest_is_found(owner, memory):
    topic = fresh()
    owner.tool("workspace_remember", topic=topic, decisions=[LOGO, PAYMENT], todo=["Order new chairs"])
    eventually(lambda: stored(memory, PAYMENT, LOGO, "Order new chairs") == 3)
    query = eventually(lambda: memory.meaning.of_query("what are the payment terms?"))
    ids = {each["text"]: each["id"] for each in owner.tool("workspace_recall", query=topic)["results"][0]["decisions"]}
    with memory.reading() as context:
        near = nearest_items(context.connection, query, 2, topic=topic, kinds=["decision"], listed_only=True)
        assert [each.id for each in near] == [ids[PAYMENT], ids[LOGO]]
        assert ids[PAYMENT] in [each.id for each in nearest_items(context.connection, query, 5)]
        every = "FROM items WHERE topic = %(topic)s"
        among = Among(every, f"{every} AND digest = near.digest", {"topic": topic})
        through_the_index = replace(ITEMS, few=0).nearest(context.connection, query, 3, among)
        assert through_the_index == ITEMS.nearest(context.connection, query, 3, among) != {}
        vector = memory.meaning.of_texts(context.connection, [PAYMENT])[PAYMENT]
        assert cosine(query, vector) == pytest.approx(near[0].cosine, abs=0.001)
        assert eventually(lambda: memory.meaning.of_texts(context.connection, ["Never written"]))
    assert not stored(memory, "Never written")


def test_a_vector_is_erased_with_the_last_item_that_has_its_text(owner, memory):
    first, second, shared, own = fresh(), fresh(), f"Shared {fresh()}", f"Own {fresh()}"
    owner.tool("workspace_remember", topic=first, decisions=[shared, own])
    owner.tool("workspace_remember", topic=second, decisions=[shared])
    eventually(lambda: stored(memory, shared, own) == 2)
    with owner.without("embedder"):
        owner.tool("workspace_revise", action="forget", topic=first)
        eventually(lambda: not stored(memory, own))
        assert stored(memory, shared)
        owner.tool("workspace_revise", action="forget", topic=second)
        eventually(lambda: not stored(memory, shared))
        owner.tool("workspace_remember", topic=fresh(), decisions=[late := f"Late {fresh()}"])
        assert memory.meaning.of_query("a late note") is None and "words only" in memory.meaning.embedder.notice
        assert "embedder" in owner.tool("workspace_health")["unavailable"]
    eventually(lambda: stored(memory, late) and memory.meaning.of_query("a late note"))
