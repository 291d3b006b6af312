"""Writes to the derived tables."""

from collections import Counter
from collections.abc import Collection, Sequence

from psycopg.types.json import Jsonb
from pydantic_core import to_json

from ai_workspace.api.names import compact
from ai_workspace.common.server.database import Connection
from ai_workspace.common.text import analyse
from workspace_memory.model.handoffs import URGENCY, Handoff
from workspace_memory.model.importance import is_essential
from workspace_memory.model.items import Item
from workspace_memory.model.kinds import LASTING
from workspace_memory.model.summary import Summary
from workspace_memory.store.derived import ITEM_COLUMNS, select_items, select_summaries

_STORED = ", ".join(name for name in (*Item._fields, "listed", "indexed", "essential") if name != "topic")


def keys_filed_with(connection: Connection, keys: Collection[str]) -> list[str]:
    statement = "SELECT other.key FROM names JOIN names AS other USING (topic) WHERE names.key = ANY(%s)"
    return [row["key"] for row in connection.execute(statement, [list(keys)])]


def largest_first(connection: Connection, keys: Collection[str]) -> list[Summary]:
    """The topics that have or had these keys."""
    rest = "WHERE key IN (SELECT topic FROM names WHERE key = ANY(%s)) ORDER BY item_count DESC, key"
    return select_summaries(connection, rest, [list(keys)])


def delete_topics(connection: Connection, keys: Collection[str]) -> set[str]:
    """`keys` are all that they have had. Returns their shelves."""
    rows = connection.execute(
        """WITH a AS (DELETE FROM postings
                      WHERE topic = ANY(ARRAY(SELECT hashtextextended(key, 0) FROM unnest(%(keys)s::text[]) AS key))),
                b AS (DELETE FROM items WHERE topic = ANY(%(keys)s)),
                c AS (DELETE FROM handoffs WHERE topic = ANY(%(keys)s)),
                d AS (DELETE FROM names WHERE key = ANY(%(keys)s)),
                e AS (DELETE FROM spellings WHERE topic = ANY(%(keys)s))
           DELETE FROM topics WHERE key = ANY(%(keys)s) RETURNING shelf""",
        {"keys": list(keys)},
        prepare=False,
    )
    return {row["shelf"] for row in rows}


def rekey(connection: Connection, old: str, new: str) -> None:
    if old != new:
        connection.execute(
            """WITH a AS (UPDATE names SET topic = %(new)s WHERE topic = %(old)s),
                    b AS (UPDATE spellings SET topic = %(new)s WHERE topic = %(old)s),
                    c AS (UPDATE handoffs SET topic = %(new)s WHERE topic = %(old)s)
               UPDATE topics SET key = %(new)s WHERE key = %(old)s""",
            {"old": old, "new": new},
        )


def delete_spellings(connection: Connection, topic: str) -> None:
    connection.execute("DELETE FROM spellings WHERE topic = %s", [topic])


def delete_handoff(connection: Connection, id: str) -> None:
    connection.execute("DELETE FROM handoffs WHERE id = %s", [id])


def save_names(connection: Connection, topic: Summary, keys: Collection[str]) -> None:
    for key in keys:
        connection.execute(
            "INSERT INTO names (key, topic, compact, terms) VALUES (%s, %s, %s, %s) ON CONFLICT DO NOTHING",
            [key, topic.key, compact(key), analyse(key)],
        )
    for spelling in topic.spellings:
        connection.execute("INSERT INTO spellings VALUES (%s, %s) ON CONFLICT DO NOTHING", [spelling, topic.key])


def save(
    connection: Connection,
    topic: Summary,
    items: Sequence[Item],
    *,
    listed: Collection[str],
    indexed: Collection[str],
    shelf: str | None = None,
) -> None:
    """Stores a topic's summary and adds items to it. A new topic's shelf is `shelf`, or else its key."""
    terms = {item.id: analyse(item.text) for item in items if item.id in indexed}
    new = [
        item._asdict()
        | {"listed": item.id in listed, "indexed": item.id in terms, "essential": is_essential(item)}
        | {"terms": Counter(terms.get(item.id, ())), "length": len(terms.get(item.id, ()))}
        for item in items
    ]
    connection.execute(
        f"""WITH own AS (
               INSERT INTO topics
               VALUES (%(key)s, %(summary)s, %(stage)s, %(updated)s, %(repo)s, %(count)s, %(terms)s, %(shelf)s)
               ON CONFLICT (key) DO UPDATE SET
                   summary = excluded.summary, stage = excluded.stage, updated = excluded.updated, repo = excluded.repo,
                   item_count = topics.item_count + excluded.item_count,
                   term_count = topics.term_count + excluded.term_count
               RETURNING shelf
           ), stored AS (
               INSERT INTO items (topic, {_STORED})
               SELECT shelf, {_STORED} FROM own, jsonb_populate_recordset(NULL::items, %(items)s)
           )
           INSERT INTO postings (item, at, topic, frequency, length, term)
           SELECT item_number(id), at, hashtextextended(shelf, 0), term.value::smallint, length, term.key
           FROM own, jsonb_to_recordset(%(items)s) AS new (id text, at timestamptz, terms jsonb, length smallint),
                jsonb_each(terms) AS term""",
        {
            "items": Jsonb(new, dumps=to_json),
            "key": topic.key,
            "shelf": shelf or topic.key,
            "summary": topic.model_dump_json(),
            "stage": topic.stage,
            "updated": topic.updated if topic.is_listed else None,
            "repo": compact(topic.repo),
            "count": len(terms),
            "terms": sum(map(len, terms.values())),
        },
    )


def firsts(connection: Connection, topic: str, items: Collection[Item], *, indexed: bool) -> list[Item]:
    """The topic's first items with the wordings of these, where they have postings, or else where they lack them."""
    statement = f"""
        SELECT {ITEM_COLUMNS} FROM unnest(%s::text[]) AS wanted, LATERAL (
            SELECT * FROM items WHERE topic = shelf_of(%s) AND wording = wanted ORDER BY at, id LIMIT 1) AS first
        WHERE indexed = %s"""
    wordings = list({item.wording for item in items})
    return select_items(connection, statement, [wordings, topic, indexed]) if items else []


def unindex(connection: Connection, items: Collection[Item]) -> None:
    """Those of them that have postings."""
    for item in items:
        terms = analyse(item.text)
        connection.execute(
            """WITH was AS (UPDATE items SET indexed = false WHERE number = item_number(%(id)s) AND indexed
                            RETURNING topic),
                    gone AS (DELETE FROM postings WHERE topic = (SELECT hashtextextended(topic, 0) FROM was)
                                 AND term = ANY(%(terms)s) AND at = %(at)s AND item = item_number(%(id)s))
               UPDATE topics SET item_count = item_count - 1, term_count = term_count - %(length)s
               WHERE shelf = (TABLE was)""",
            {"id": item.id, "at": item.at, "terms": terms, "length": len(terms)},
        )


def remove(connection: Connection, items: Collection[Item]) -> None:
    if items:
        unindex(connection, items)
        statement = "DELETE FROM items USING unnest(%s::text[]) AS gone WHERE number = item_number(gone)"
        connection.execute(statement, [[item.id for item in items]])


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
                   FROM items WHERE topic = shelf_of(changed.topic) AND wording = changed.wording
                       AND state = 'current' AND kind = ANY(%s)) AS same) AS twin
           WHERE twin.listed <> twin.is_newest AND items.number = twin.number""",
        [*map(list, zip(*wordings, strict=True)), list(LASTING)],
    )


def save_handoff(connection: Connection, handoff: Handoff | None) -> None:
    if not handoff:
        return
    for_the_inbox = {
        "urgency": URGENCY[handoff.priority],
        "folded_sender": handoff.sender.casefold(),
        "folded_recipient": handoff.recipient.casefold(),
        "folded_claimant": handoff.claimed_by and handoff.claimed_by.casefold(),
        "folded_requires": [each.casefold() for each in handoff.requires],
    }
    connection.execute(
        """INSERT INTO handoffs SELECT * FROM jsonb_populate_record(NULL::handoffs, %s)
           ON CONFLICT (id) DO UPDATE SET state = excluded.state, claim = excluded.claim,
               claimed_by = excluded.claimed_by, claimed_at = excluded.claimed_at,
               claim_session = excluded.claim_session, folded_claimant = excluded.folded_claimant""",
        [Jsonb(vars(handoff) | for_the_inbox, dumps=to_json)],
    )
