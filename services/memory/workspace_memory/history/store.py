from collections.abc import Collection, Sequence
from datetime import datetime
from zoneinfo import ZoneInfo

from psycopg.rows import DictRow, args_row, class_row
from psycopg.types.json import Jsonb

from ai_workspace.api.history import Conversation, DeleteHistory, HistoryProject
from ai_workspace.common.server.database import Connection, one
from ai_workspace.common.text import ANALYSER_VERSION
from workspace_memory.history.parts import PART_MESSAGES, Line, Part, index
from workspace_memory.model.event import digest_of


def _mark_of(project: str) -> str:
    """No analysed term has a space."""
    return f" {digest_of(project)[:16]}"


def _key_of(conversation: Conversation) -> str:
    return digest_of([conversation.source, conversation.project, conversation.session])


def find_chat(connection: Connection, conversation: Conversation) -> int | None:
    row = connection.execute("SELECT number FROM chats WHERE key = %s", [_key_of(conversation)]).fetchone()
    return row["number"] if row else None


def hold_chat(connection: Connection, conversation: Conversation, title: str | None) -> int:
    """Makes it if need be, and locks it for this transaction."""
    names = (conversation.source, conversation.project, conversation.session)
    held = connection.execute(
        """INSERT INTO chats AS held (key, source, project, session, title, revision) VALUES (%s, %s, %s, %s, %s, %s)
           ON CONFLICT (key) DO UPDATE SET title = coalesce(excluded.title, held.title),
               revision = coalesce(excluded.revision, held.revision) RETURNING number""",
        [_key_of(conversation), *names, title, conversation.revision],
    )
    return int(one(held)["number"])


def lines_with_ids(connection: Connection, chat: int, ids: Sequence[str]) -> dict[str, Line]:
    statement = """
        SELECT found.* FROM unnest(%s::text[]) AS wanted, LATERAL (
            SELECT id, speaker, text, at FROM chat_messages WHERE chat = %s AND id = wanted LIMIT 1) AS found"""
    return {line.id: line for line in connection.cursor(row_factory=args_row(Line)).execute(statement, [ids, chat])}


def lines_from(connection: Connection, chat: int, start: int, count: int) -> list[Line]:
    statement = """SELECT id, speaker, text, at FROM chat_messages
                   WHERE chat = %s AND position >= %s AND position < %s ORDER BY position"""
    return connection.cursor(row_factory=args_row(Line)).execute(statement, [chat, start, start + count]).fetchall()


def save_lines(connection: Connection, chat: int, lines: Sequence[Line]) -> int:
    """Returns the first position that now holds something else."""
    statement = "SELECT coalesce(max(position) + 1, 0) AS count FROM chat_messages WHERE chat = %s"
    count = one(connection.execute(statement, [chat]))["count"]
    saved = connection.execute(
        """INSERT INTO chat_messages (chat, position, id, speaker, text, at)
           SELECT %s, %s + number - 1, id, speaker, text, at
           FROM unnest(%b::text[], %b::text[], %b::text[], %b::timestamptz[])
               WITH ORDINALITY AS new (id, speaker, text, at, number)
           ON CONFLICT (chat, id) DO UPDATE SET speaker = excluded.speaker, text = excluded.text, at = excluded.at
           RETURNING position""",
        [chat, count, *map(list, zip(*lines, strict=True))],
    ).fetchall()
    moved = connection.execute(
        """UPDATE chat_messages SET position = place FROM (
               SELECT id AS moved, position AS was, row_number() OVER (ORDER BY at, position) - 1 AS place
               FROM chat_messages WHERE chat = %(chat)s) AS ordered
           WHERE chat = %(chat)s AND id = moved AND was <> place RETURNING position""",
        {"chat": chat},
        prepare=False,
    ).fetchall()
    return int(min(row["position"] for row in (*saved, *moved)))


def reindex(connection: Connection, chat: int, project: str, first_changed: int, zone: ZoneInfo) -> None:
    start = first_changed - first_changed % PART_MESSAGES
    connection.execute("DELETE FROM chat_parts WHERE chat = %s AND start >= %s", [chat, start])
    while lines := lines_from(connection, chat, start, PART_MESSAGES):
        lengths, hits = index([line._replace(at=line.at.astimezone(zone)) for line in lines])
        sizes = (len(lines), sum(lengths), lines[0].at, lines[-1].at, lengths)
        connection.execute(
            """INSERT INTO chat_parts (chat, start, analyser, messages, length, first_at, last_at, lengths, terms, hits)
               VALUES (%s, %s, %s, %s, %s, %s, %s, %s, %b, %s)""",
            [chat, start, ANALYSER_VERSION, *sizes, [_mark_of(project), *hits], Jsonb(hits)],
        )
        start += PART_MESSAGES


def outdated_chats(connection: Connection) -> list[DictRow]:
    statement = "SELECT number, project FROM chats WHERE number IN (SELECT chat FROM chat_parts WHERE analyser <> %s)"
    return connection.execute(statement, [ANALYSER_VERSION]).fetchall()


def parts_with(
    connection: Connection, terms: Collection[str], project: str | None, since: datetime | None, until: datetime | None
) -> dict[str, list[int]]:
    rows = connection.execute(
        """SELECT wanted, ARRAY(
               SELECT number FROM chat_parts WHERE terms @> (%s::text[] || wanted)
                   AND last_at > coalesce(%s::timestamptz, '-infinity')
                   AND first_at <= coalesce(%s::timestamptz, 'infinity')) AS parts
           FROM unnest(%s::text[]) AS wanted""",
        [[_mark_of(project)] if project else [], since, until, list(terms)],
    )
    return {row["wanted"]: row["parts"] for row in rows if row["parts"]}


def sizes(connection: Connection, project: str | None) -> DictRow:
    columns = "count(*) AS parts, sum(messages) AS messages, sum(length) AS length"
    if project:
        return one(
            connection.execute(f"SELECT {columns} FROM chat_parts WHERE terms @> %s::text[]", [[_mark_of(project)]])
        )
    return one(connection.execute(f"SELECT {columns} FROM chat_parts"))


def load_parts(connection: Connection, numbers: Sequence[int], terms: Collection[str]) -> list[Part]:
    # Joining it with nothing unpacks the stored value once, and not again for each term.
    statement = """
        SELECT chat, start, lengths,
               (SELECT jsonb_object_agg(term, hits -> term) FROM unnest(%s::text[]) AS term WHERE hits ? term) AS hits
        FROM (SELECT chat, start, lengths, hits || '{}' AS hits FROM chat_parts
              WHERE number = ANY(%s) OFFSET 0) AS part"""
    return connection.cursor(row_factory=class_row(Part)).execute(statement, [list(terms), list(numbers)]).fetchall()


def chat_numbered(connection: Connection, chat: int) -> DictRow:
    return one(connection.execute("SELECT source, project, session, title FROM chats WHERE number = %s", [chat]))


def next_chat(connection: Connection, after: int) -> int | None:
    found: int | None = one(connection.execute("SELECT min(number) FROM chats WHERE number > %s", [after]))["min"]
    return found


def known_revisions(connection: Connection, revisions: Sequence[str]) -> list[str]:
    rows = connection.execute("SELECT DISTINCT revision FROM chats WHERE revision = ANY(%s)", [revisions])
    return [row["revision"] for row in rows]


def projects(connection: Connection) -> list[HistoryProject]:
    rows = connection.execute(
        """SELECT project, array_agg(DISTINCT source) AS sources, count(*) AS sessions,
                  coalesce(sum((SELECT sum(messages) FROM chat_parts WHERE chat = chats.number)), 0) AS messages
           FROM chats GROUP BY project ORDER BY project"""
    )
    return [HistoryProject(**row) for row in rows]


def delete(connection: Connection, wanted: DeleteHistory) -> DictRow:
    deleted = connection.execute(
        """WITH gone AS (DELETE FROM chats WHERE project = coalesce(%s, project) AND session = coalesce(%s, session)
                         RETURNING *),
                marked AS (INSERT INTO deleted_messages
                           SELECT message_digest(source, session, id, at), key
                           FROM gone JOIN chat_messages ON chat = gone.number ON CONFLICT DO NOTHING)
           SELECT count(*) AS sessions,
                  coalesce(sum((SELECT sum(messages) FROM chat_parts WHERE chat = gone.number)), 0) AS messages
           FROM gone""",
        [wanted.project, wanted.session],
    )
    return one(deleted)
