"""Keeps the derived tables equal to a fold of the ledger."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import astuple

from psycopg.types.json import Jsonb

from ai_workspace.common.server.database import Connection, one
from ai_workspace.common.text import ANALYSER_VERSION, analyse
from workspace_memory.model.erasure import erased
from workspace_memory.model.event import Event, utc_text
from workspace_memory.model.fold import by_target, fold_names, fold_topic
from workspace_memory.model.handoffs import Handoff, fold_handoff
from workspace_memory.model.items import LASTING_KINDS, Ending, Item, endings_in, items_of, true_now
from workspace_memory.model.summary import Summary
from workspace_memory.store import derived as store
from workspace_memory.store import events as ledger

# Raise the first part when a fold would give another result for the same events.
DERIVED_VERSION = f"1.{ANALYSER_VERSION}"
_BATCH = 2000


def add(connection: Connection, event: Event, touching: Sequence[Event], topic: Summary | None = None) -> None:
    """Takes in one event at a cost that does not grow with the history. `touching` targets its items or its targets."""
    topic = topic or store.topic_named(connection, event.topic)
    if topic is None:
        topic = Summary(key=event.topic)
        _insert_names(connection, topic.key, [topic.key])
    topic.add(event)
    endings = endings_in(touching)
    items = list(items_of(event, topic.key, endings))
    lasting = [item for item in items if item.kind in LASTING_KINDS and item.state == "current"]
    repeated = _save(connection, topic, items, listed={item.id for item in lasting})
    repeated |= len({item.wording for item in lasting}) < len(lasting)
    ended = _end_items(connection, {id: endings[id] for id in event.targets if id in endings})
    _relist(connection, [*((item.topic, item.wording) for item in lasting if repeated), *ended])
    if event.type == "handoff":
        _save_handoff(connection, fold_handoff(event, topic.key, touching))
    if "handoff" in event.body or event.type == "retract":
        for item in store.items_with_ids(connection, event.targets):
            if item.kind == "handoff":
                [sent] = ledger.with_ids(connection, [item.event])
                _save_handoff(connection, fold_handoff(sent, item.topic, touching))


def refold(connection: Connection, keys: Collection[str]) -> None:
    """Derives anew the topics that have or had these keys."""
    today = fold_names(ledger.naming(connection))
    groups = defaultdict(set)
    for key in (*keys, *today):
        groups[today.get(key, key)].add(key)
    for topic in {today.get(key, key) for key in keys}:
        _refold_topic(connection, topic, groups[topic])


def refold_if_outdated(connection: Connection) -> None:
    if one(connection.execute("SELECT version FROM derived_version"))["version"] != DERIVED_VERSION:
        connection.execute("TRUNCATE topics, names, items, postings, handoffs")
        refold(connection, [row["topic"] for row in connection.execute("SELECT DISTINCT topic FROM events")])
        connection.execute("UPDATE derived_version SET version = %s", [DERIVED_VERSION])


def _refold_topic(connection: Connection, key: str, keys: Collection[str]) -> None:
    events = ledger.under_keys(connection, keys)
    touching = ledger.touching(connection, [slot.id for event in events for slot in event.slots()])
    _erase_in_ledger(connection, events, touching)
    state = fold_topic(key, events, touching)
    connection.execute(
        """WITH a AS (DELETE FROM postings
                      WHERE topic = ANY(ARRAY(SELECT hashtextextended(key, 0) FROM unnest(%(keys)s::text[]) AS key))),
                b AS (DELETE FROM items WHERE topic = ANY(%(keys)s)),
                c AS (DELETE FROM handoffs WHERE topic = ANY(%(keys)s)),
                d AS (DELETE FROM names WHERE key = ANY(%(keys)s))
           DELETE FROM topics WHERE key = ANY(%(keys)s)""",
        {"keys": list(keys)},
        prepare=False,
    )
    _insert_names(connection, key, keys)
    holding = true_now(state.items)
    listed = {item.id for kind in LASTING_KINDS for item in holding.get(kind, ())}
    for start in range(0, len(state.items) or 1, _BATCH):
        _save(connection, state.summary, state.items[start : start + _BATCH], listed)
    for handoff in state.handoffs:
        _save_handoff(connection, handoff)


def _erase_in_ledger(connection: Connection, events: Sequence[Event], touching: Sequence[Event]) -> None:
    tombstones = by_target(event for event in touching if event.type == "forget")
    for event in events if tombstones else ():
        blanked = erased(event, (tombstone for slot in event.slots() for tombstone in tombstones.get(slot.id, ())))
        if blanked != event:
            ledger.overwrite_body(connection, blanked)


def _insert_names(connection: Connection, topic: str, keys: Collection[str]) -> None:
    for key in keys:
        connection.execute("INSERT INTO names (key, topic, terms) VALUES (%s, %s, %s)", [key, topic, analyse(key)])


def _save(connection: Connection, topic: Summary, items: Sequence[Item], listed: Collection[str]) -> bool:
    """Stores a topic's summary and adds items to it. Returns whether one says what a listed item already did."""
    terms = [analyse(item.text) for item in items]
    rows = [_item_row(item, each, item.id in listed) for item, each in zip(items, terms, strict=True)]
    cursor = connection.execute(
        """WITH new AS (
               SELECT * FROM jsonb_to_recordset(%(items)s) AS new (
                   id text, event text, kind text, position smallint, text text, wording text, at timestamptz, by text,
                   evidence jsonb, state text, ended_at timestamptz, ended_by text, listed boolean,
                   terms jsonb, length smallint)
           ), stored AS (
               INSERT INTO items (id, event, topic, kind, position, text, wording, at, by,
                                  evidence, state, ended_at, ended_by, listed)
               SELECT id, event, %(key)s, kind, position, text, wording, at, by,
                      evidence, state, ended_at, ended_by, listed FROM new
           ), indexed AS (
               INSERT INTO postings (item, at, topic, frequency, length, is_decision, term)
               SELECT item_number(id), at, hashtextextended(%(key)s, 0), term.value::smallint, length,
                      kind = 'decision', term.key
               FROM new, jsonb_each(terms) AS term
           )
           INSERT INTO topics VALUES (%(key)s, %(summary)s, %(stage)s, %(updated)s, %(repo)s, %(count)s, %(terms)s)
           ON CONFLICT (key) DO UPDATE SET
               summary = excluded.summary, stage = excluded.stage, updated = excluded.updated, repo = excluded.repo,
               item_count = topics.item_count + excluded.item_count,
               term_count = topics.term_count + excluded.term_count
           RETURNING EXISTS (SELECT FROM new, LATERAL (
               SELECT FROM items WHERE topic = %(key)s AND wording = new.wording AND state = 'current' LIMIT 1) AS twin
               WHERE new.listed)""",
        {
            "items": Jsonb(rows),
            "key": topic.key,
            "summary": topic.model_dump_json(),
            "stage": topic.stage,
            "updated": topic.updated if topic.has_text else None,
            "repo": topic.repo.replace("-", ""),
            "count": len(items),
            "terms": sum(map(len, terms)),
        },
    )
    return bool(one(cursor)["exists"])


def _item_row(item: Item, terms: Sequence[str], listed: bool) -> dict[str, object]:
    return item._asdict() | {
        "at": utc_text(item.at),
        "ended_at": item.ended_at and utc_text(item.ended_at),
        "listed": listed,
        "terms": Counter(terms),
        "length": len(terms),
    }


def _end_items(connection: Connection, endings: dict[str, Ending]) -> list[tuple[str, str]]:
    """Returns the topic and wording of each."""
    if not endings:
        return []
    rows = connection.execute(
        """UPDATE items SET state = ending.state, ended_at = ending.at, ended_by = ending.by, listed = false
           FROM unnest(%s::text[], %s::text[], %s::timestamptz[], %s::text[]) AS ending (id, state, at, by)
           WHERE number = item_number(ending.id) RETURNING topic, wording""",
        [list(endings), *map(list, zip(*endings.values(), strict=True))],
    )
    return [(row["topic"], row["wording"]) for row in rows]


def _relist(connection: Connection, wordings: Collection[tuple[str, str]]) -> None:
    """Of the current items that say the same thing, only the newest is listed."""
    if not wordings:
        return
    connection.execute(
        """UPDATE items SET listed = twin.is_newest FROM (
               SELECT same.* FROM unnest(%s::text[], %s::text[]) AS changed (topic, wording), LATERAL (
                   SELECT number, listed,
                          row_number() OVER (PARTITION BY kind ORDER BY at DESC, event DESC, position) = 1 AS is_newest
                   FROM items WHERE topic = changed.topic AND wording = changed.wording
                       AND state = 'current' AND kind = ANY(%s)) AS same) AS twin
           WHERE twin.listed <> twin.is_newest AND items.number = twin.number""",
        [*map(list, zip(*set(wordings), strict=True)), list(LASTING_KINDS)],
    )


def _save_handoff(connection: Connection, handoff: Handoff | None) -> None:
    if handoff:
        connection.execute(
            """INSERT INTO handoffs VALUES (%s, %s, %s, %s, %s, %s, %s, %s, %s, %s, %s, %s, %s, %s)
               ON CONFLICT (id) DO UPDATE SET state = excluded.state, claim = excluded.claim,
                   claimed_by = excluded.claimed_by, claimed_at = excluded.claimed_at""",
            astuple(handoff),
        )
