"""Writes to the derived tables."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import astuple

from psycopg.types.json import Jsonb
from pydantic_core import to_json

from ai_workspace.api.names import compact
from ai_workspace.common.server.database import Connection
from ai_workspace.common.text import analyse
from workspace_memory.model.handoffs import Handoff
from workspace_memory.model.importance import is_essential
from workspace_memory.model.items import Item
from workspace_memory.model.kinds import LASTING
from workspace_memory.model.summary import Summary
from workspace_memory.store.derived import ITEM_COLUMNS, select_items

_STORED = ", ".join((*Item._fields, "listed", "indexed", "essential"))


def keys_filed_with(connection: Connection, keys: Collection[str]) -> list[str]:
    statement = "SELECT other.key FROM names JOIN names AS other USING (topic) WHERE names.key = ANY(%s)"
    return [row["key"] for row in connection.execute(statement, [list(keys)])]


def delete_topics(connection: Connection, keys: Collection[str]) -> None:
    connection.execute(
        """WITH a AS (DELETE FROM postings
                      WHERE topic = ANY(ARRAY(SELECT hashtextextended(key, 0) FROM unnest(%(keys)s::text[]) AS key))),
                b AS (DELETE FROM items WHERE topic = ANY(%(keys)s)),
                c AS (DELETE FROM handoffs WHERE topic = ANY(%(keys)s)),
                d AS (DELETE FROM names WHERE key = ANY(%(keys)s)),
                e AS (DELETE FROM spellings WHERE topic = ANY(%(keys)s))
           DELETE FROM topics WHERE key = ANY(%(keys)s)""",
        {"keys": list(keys)},
        prepare=False,
    )


def save_names(connection: Connection, topic: Summary, keys: Collection[str]) -> None:
    for key in keys:
        connection.execute(
            "INSERT INTO names (key, topic, compact, terms) VALUES (%s, %s, %s, %s) ON CONFLICT DO NOTHING",
            [key, topic.key, compact(key), analyse(key)],
        )
    for spelling in topic.spellings:
        connection.execute("INSERT INTO spellings VALUES (%s, %s) ON CONFLICT DO NOTHING", [spelling, topic.key])


def save(
    connection: Connection, topic: Summary, items: Sequence[Item], *, listed: Collection[str], indexed: Collection[str]
) -> None:
    """Stores a topic's summary and adds items to it."""
    terms = {item.id: analyse(item.text) for item in items if item.id in indexed}
    new = [
        item._asdict()
        | {"listed": item.id in listed, "indexed": item.id in terms, "essential": is_essential(item)}
        | {"terms": Counter(terms.get(item.id, ())), "length": len(terms.get(item.id, ()))}
        for item in items
    ]
    connection.execute(
        f"""WITH stored AS (
               INSERT INTO items ({_STORED})
               SELECT {_STORED} FROM jsonb_populate_recordset(NULL::items, %(items)s)
           ), posted AS (
               INSERT INTO postings (item, at, topic, frequency, length, term)
               SELECT item_number(id), at, hashtextextended(%(key)s, 0), term.value::smallint, length, term.key
               FROM jsonb_to_recordset(%(items)s) AS new (id text, at timestamptz, terms jsonb, length smallint),
                    jsonb_each(terms) AS term
           )
           INSERT INTO topics
           VALUES (%(key)s, %(summary)s, %(stage)s, %(updated)s, %(repo)s, %(count)s, %(terms)s, %(key)s)
           ON CONFLICT (key) DO UPDATE SET
               summary = excluded.summary, stage = excluded.stage, updated = excluded.updated, repo = excluded.repo,
               item_count = topics.item_count + excluded.item_count,
               term_count = topics.term_count + excluded.term_count""",
        {
            "items": Jsonb(new, dumps=to_json),
            "key": topic.key,
            "summary": topic.model_dump_json(),
            "stage": topic.stage,
            "updated": topic.updated if topic.is_listed else None,
            "repo": compact(topic.repo),
            "count": len(terms),
            "terms": sum(map(len, terms.values())),
        },
    )


def indexed_twins(connection: Connection, topic: str, items: Collection[Item]) -> list[Item]:
    statement = f"SELECT {ITEM_COLUMNS} FROM items WHERE topic = %s AND wording = ANY(%s) AND indexed"
    return select_items(connection, statement, [topic, [item.wording for item in items]]) if items else []


def unindex(connection: Connection, items: Collection[Item]) -> None:
    for item in items:
        terms = analyse(item.text)
        connection.execute(
            """WITH a AS (DELETE FROM postings WHERE topic = hashtextextended(%(topic)s, 0) AND term = ANY(%(terms)s)
                                                 AND at = %(at)s AND item = item_number(%(id)s)),
                    b AS (UPDATE items SET indexed = false WHERE number = item_number(%(id)s))
               UPDATE topics SET item_count = item_count - 1, term_count = term_count - %(length)s
               WHERE key = %(topic)s""",
            {"id": item.id, "topic": item.topic, "at": item.at, "terms": terms, "length": len(terms)},
        )


def update(connection: Connection, items: Collection[Item]) -> None:
    """With what later events did to them. They are unlisted until `relist`."""
    if items:
        changed = [item._asdict() | {"essential": is_essential(item)} for item in items]
        connection.execute(
            """UPDATE items SET kind = new.kind, state = new.state, ended_at = new.ended_at, ended_by = new.ended_by,
                   kept_at = new.kept_at, essential = new.essential, listed = false
               FROM jsonb_populate_recordset(NULL::items, %s) AS new WHERE items.number = item_number(new.id)""",
            [Jsonb(changed, dumps=to_json)],
        )


def relist(connection: Connection, items: Collection[Item]) -> None:
    """Of the current items that say the same as one of these, only the newest is listed."""
    if not items:
        return
    wordings = {(item.topic, item.wording) for item in items}
    connection.execute(
        """UPDATE items SET listed = twin.is_newest FROM (
               SELECT same.* FROM unnest(%s::text[], %s::text[]) AS changed (topic, wording), LATERAL (
                   SELECT number, listed, 1 = row_number() OVER (
                       PARTITION BY kind ORDER BY at DESC, event DESC, position, id) AS is_newest
                   FROM items WHERE topic = changed.topic AND wording = changed.wording
                       AND state = 'current' AND kind = ANY(%s)) AS same) AS twin
           WHERE twin.listed <> twin.is_newest AND items.number = twin.number""",
        [*map(list, zip(*wordings, strict=True)), list(LASTING)],
    )


def save_handoff(connection: Connection, handoff: Handoff | None) -> None:
    if handoff:
        connection.execute(
            """INSERT INTO handoffs VALUES (%s, %s, %s, %s, %s, %s, %s, %s, %s, %s, %s, %s, %s, %s)
               ON CONFLICT (id) DO UPDATE SET state = excluded.state, claim = excluded.claim,
                   claimed_by = excluded.claimed_by, claimed_at = excluded.claimed_at""",
            astuple(handoff),
        )
