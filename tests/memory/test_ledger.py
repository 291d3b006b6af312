"""State is a function of the set of events: in the fold, and in the tables that follow it."""

from concurrent.futures import ThreadPoolExecutor, wait
from datetime import UTC, datetime, timedelta
from operator import attrgetter
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.memory.support import event_of, memory_of_stack
from tests.support.hub import fresh
from workspace_memory.model.bodies import item_id
from workspace_memory.model.fold import fold_names, fold_topic
from workspace_memory.model.items import true_now
from workspace_memory.model.kinds import LASTING
from workspace_memory.store import derived as store
from workspace_memory.store import events as stored_events
from workspace_memory.store import ledger, projection

START = datetime(2026, 1, 5, tzinfo=UTC)
KEYS = ["ledger-a", "ledger-b", "ledger-c"]
TYPES = ["note"] * 5 + ["handoff", "claim"] * 2 + ["retract", "forget", "rename", "merge", "stage", "close", "cancel"]
TYPES += ["pin", "unpin", "merge", "unmerge", "undo", "undo"]
LINES = st.lists(
    st.sampled_from(["Ship it", "ship it.", "견적서 발송", "Never ship by Friday"]), min_size=1, max_size=3
)
LISTS = st.dictionaries(
    st.sampled_from(["status", "decisions", "todo", "links", "next", "rules", "unmatched_done"]), LINES, min_size=1
)


@st.composite
def histories(draw):
    """Events from writers with any clocks, and so with ties, and closes dated before what they close."""
    events = []
    for number in range(draw(st.integers(1, 14))):
        ids = [slot.id for event in events for slot in event.slots()]
        handoffs = [event.id for event in events if event.type == "handoff"]
        claims = [event.id for event in events if event.type == "claim"]
        merges = [event for event in events if event.type == "merge"]
        some_ids = st.lists(st.sampled_from(ids), min_size=1, max_size=3) if ids else st.just(["0" * 16])
        kind = draw(st.sampled_from([each for each in TYPES if handoffs or each not in ("claim", "close", "cancel")]))
        handoff = st.sampled_from(handoffs or [None])
        bodies = {
            "note": {
                "lists": LISTS,
                "done": st.none() | some_ids,
                "replaces": st.none() | some_ids,
                "keep": st.none() | some_ids,
                "branch": st.sampled_from(["", "", "login"]),
                "apart": st.sampled_from([[], KEYS[:1]]),
                "name": st.sampled_from(["", "C++"]),
                "repo": st.sampled_from(["", "x", "y"]),
            },
            "handoff": {
                "lists": st.just({"summary": ["Review it"], "content": ["Ship it soon"]}),
                "handoff": st.none() | handoff,
                **{name: st.just(value) for name, value in (("to", "any"), ("type", "QUESTION"), ("priority", "LOW"))},
            },
            "claim": {"handoff": handoff, "takes_over": st.sampled_from([None, *claims])},
            "close": {"handoff": handoff, "lists": st.sampled_from([{}, {"remark": ["Ship it"]}])},
            "cancel": {"handoff": handoff},
            **{name: {"items": some_ids} for name in ("retract", "pin", "unpin")},
            "unmerge": {
                "into": st.sampled_from(KEYS),
                "undoes": st.just([merge.id for merge in merges[-1:]] or ["0" * 24]),
            },
            "undo": {
                "items": st.just(events[-1].targets if events else []),
                "undoes": st.just(events[-1].id if events else "0" * 24),
                "together": st.sampled_from([[], KEYS[:1]]),
            },
            "forget": {"items": some_ids, "quotes": some_ids.map(lambda some: {id: [[1, 4]] for id in some})},
            "rename": {"into": st.sampled_from(KEYS), "name": st.just("A name")},
            "merge": {"into": st.sampled_from(KEYS)},
            "stage": {"stage": st.sampled_from(["archive", "project", "auto"])},
        }
        at, key, by = (
            START + timedelta(hours=draw(st.integers(0, 5))),
            draw(st.sampled_from(KEYS)),
            draw(st.sampled_from("pq")),
        )
        events.append(
            event_of(kind, at, key, by, draw(st.fixed_dictionaries(bodies[kind])), id=f"{number:024x}", session=by)
        )
    return events


@st.composite
def deliveries(draw):
    """A history, and the same events shuffled, some of them twice, in batches."""
    events = draw(histories())
    arriving = draw(st.permutations(events + draw(st.lists(st.sampled_from(events), max_size=3))))
    step = draw(st.sampled_from([1, 1, 3, 20]))
    return events, [arriving[start : start + step] for start in range(0, len(arriving), step)]


@pytest.fixture(scope="module")
def memory(hub):
    with memory_of_stack(hub.stack) as opened:
        yield opened


by_id = attrgetter("id")


def replay(events):
    today, state = fold_names(events), {}
    for key in {today.get(event.topic, event.topic) for event in events}:
        folded = fold_topic(key, [event for event in events if today.get(event.topic, event.topic) == key], events)
        holding = true_now(folded.items)
        listed = {item.id for kind in LASTING for item in holding.get(kind, ())}
        state[key] = (
            folded.summary,
            sorted(folded.items, key=by_id),
            listed,
            sorted(folded.handoffs, key=lambda each: each.id),
        )
    return state


def stored(connection, keys=KEYS):
    state = {}
    for key, summary in store.topics_with_keys(connection, keys).items():
        items = store.select_items(
            connection, f"SELECT {store.ITEM_COLUMNS} FROM items WHERE topic = shelf_of(%s)", [key]
        )
        listed = {item.id for item in store.listed_items(connection, key, LASTING, 1000)}
        state[key] = (
            summary,
            sorted(items, key=by_id),
            listed,
            store.select_handoffs(connection, "topic = %s ORDER BY id", [key]),
        )
    return state


def index_rows(connection):
    statements = (
        "SELECT * FROM topics WHERE key = ANY(%s) ORDER BY key",
        "SELECT * FROM spellings WHERE topic = ANY(%s) ORDER BY 1, 2",
        "SELECT id, topic, indexed, essential FROM items WHERE topic = ANY(%s) ORDER BY id",
        "SELECT * FROM names WHERE key = ANY(%s) ORDER BY key",
        """SELECT postings.* FROM unnest(%s::text[]) AS key, postings
           WHERE topic = hashtextextended(key, 0) ORDER BY item, term""",
    )
    return [connection.execute(statement, [KEYS]).fetchall() for statement in statements]


@settings(max_examples=150)
@given(deliveries())
def test_the_fold_ignores_order_and_repeats(delivery):
    events, batches = delivery
    assert replay([event for batch in batches for event in batch]) == replay(events)


@settings(max_examples=120)
@given(deliveries())
def test_stored_state_equals_a_replay_however_the_events_arrive(memory, delivery):
    events, batches = delivery
    with memory.writing() as context:
        connection = context.connection
        for batch in batches:
            ledger.receive(connection, batch)
        held = stored_events.under_keys(connection, KEYS)
        assert stored(connection) == replay(events) == replay(held)
        assert {event.id: event.digest for event in held} == {event.id: event.digest for event in events}
        forgotten = {id for event in events if event.type == "forget" for id in event.body.items}
        assert forgotten.isdisjoint(slot.id for event in held for slot in event.slots())
        followed = index_rows(connection)
        projection.refold(connection, {event.topic for event in events})
        assert index_rows(connection) == followed
        connection.rollback()


@settings(max_examples=60)
@given(histories())
def test_stored_state_equals_a_replay_after_local_writes(memory, events):
    with memory.writing() as context:
        for event in events:
            ledger.append(context.connection, event, store.topic_keyed(context.connection, event.topic))
        assert stored(context.connection) == replay(events)
        context.connection.rollback()


def test_the_summary_follows_as_one_event_after_another_is_forgotten(memory):
    links = [f"https://example.com/{n}" for n in range(5)]
    said = [
        ("note", {"lists": {"todo": ["One"]}, "name": "C++", "repo": "x", "business": True}),
        ("note", {"lists": {"status": ["Two"]}, "branch": "login", "repo": "y"}),
        ("note", {"lists": {"status": ["Two"], "links": links[:2]}, "branch": "login"}),
        ("note", {"lists": {"rules": ["Three"], "links": links[2:]}, "name": "C#"}),
        (
            "handoff",
            {"lists": {"summary": ["Four"], "content": ["Five"]}, "to": "q", "type": "TASK", "priority": "LOW"},
        ),
    ]
    for seed in range(4):
        events = [
            event_of(type, START + timedelta(hours=n), KEYS[0], "pq"[n % 2], body, session=str(n))
            for n, (type, body) in enumerate(said)
        ]
        ids = [id for event in events for id in event.item_ids()]
        with memory.writing() as context:
            ledger.receive(context.connection, events)
            for id in Random(seed).sample(ids, len(ids)):
                # From a server that files the topic under another key.
                events.append(event_of("forget", START, KEYS[1], "p", {"items": [id]}))
                ledger.receive(context.connection, events[-1:])
                assert stored(context.connection) == replay(events)
            assert not any(any(event.slots()) for event in stored_events.under_keys(context.connection, KEYS))
            context.connection.rollback()


def test_of_two_events_with_one_id_the_first_stays(memory):
    first = event_of("note", START, fresh(), "codex", {"lists": {"todo": ["One"]}})
    second = event_of("note", START, first.topic, "codex", {"lists": {"todo": ["Two"]}}, id=first.id)
    with memory.writing() as context:
        ledger.receive(context.connection, [first, second])
        ledger.receive(context.connection, [second])
        assert stored_events.get(context.connection, first.id) == first
        context.connection.rollback()


def test_derived_tables_of_another_version_are_rebuilt(memory):
    note = event_of("note", START, KEYS[0], "codex", {"lists": {"todo": ["One"]}})
    with memory.writing() as context:
        ledger.append(context.connection, note)
        context.connection.execute("UPDATE derived_version SET version = 'older'; UPDATE items SET text = 'damaged'")
        projection.refold_if_outdated(context.connection)
        assert stored(context.connection) == replay([note])
        context.connection.rollback()


def test_a_replica_that_starts_during_a_long_write_waits_for_it(hub, memory):
    def start():
        with memory_of_stack(hub.stack):
            pass

    with ThreadPoolExecutor() as threads:
        with memory.writing():
            started = threads.submit(start)
            # Longer than an ordinary write waits.
            assert not wait([started], timeout=9).done
        started.result()


def test_digests_and_item_ids_never_change():
    """Stored events depend on these. The expected values were computed from docs/ledger.md with sha256sum."""
    event = event_of(
        "note", START, "고객", "codex", {"lists": {"todo": ["견적"]}, "repo": ""}, id="a" * 24, session="s"
    )
    assert (event.digest, item_id(event.id, "todo", 0)) == (
        "2425b6431efcb3c3c046fa660353b24a155d179b46c232457e7cbd13a2886ffe",
        "962861948bebb4e3",
    )
