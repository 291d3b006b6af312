"""What is kept of deleted messages, so that no import and no backup brings them back."""

from collections.abc import Sequence
from zoneinfo import ZoneInfo

from ai_workspace.api.history import Conversation
from ai_workspace.common.server.database import Connection
from workspace_memory.history import store
from workspace_memory.history.parts import Line


def deleted_among(connection: Connection, conversation: Conversation, lines: Sequence[Line]) -> dict[str, str]:
    """The digest of each line that was deleted, by its id."""
    rows = connection.execute(
        """SELECT id, message FROM unnest(%s::text[], %s::timestamptz[]) AS line (id, at), LATERAL (
               SELECT message FROM deleted_messages WHERE message = message_digest(%s, %s, id, at) LIMIT 1) AS found""",
        [[line.id for line in lines], [line.at for line in lines], conversation.source, conversation.session],
    )
    return {row["id"]: row["message"] for row in rows}


def lift(connection: Connection, messages: Sequence[str]) -> None:
    connection.execute("DELETE FROM deleted_messages WHERE message = ANY(%s)", [messages])


def after(connection: Connection, message: str, count: int) -> list[tuple[str, str]]:
    """The tombstones of the next so many messages."""
    rows = connection.execute(
        """SELECT message, chat FROM deleted_messages WHERE message = ANY(ARRAY(
               SELECT message FROM deleted_messages WHERE message > %s ORDER BY message LIMIT %s)) ORDER BY 1, 2""",
        [message, count],
    )
    return [(row["message"], row["chat"]) for row in rows]


def receive(connection: Connection, tombstones: Sequence[tuple[str, str]], zone: ZoneInfo) -> int:
    """Takes in another database's, and deletes the messages that they stand for. Returns how many were new."""
    messages, keys = [message for message, _ in tombstones], [key for _, key in tombstones]
    added = connection.execute(
        "INSERT INTO deleted_messages SELECT * FROM unnest(%s::text[], %s::text[]) ON CONFLICT DO NOTHING",
        [messages, keys],
    ).rowcount
    for chat in connection.execute("SELECT * FROM chats WHERE key = ANY(%s) FOR UPDATE", [keys]).fetchall():
        if connection.execute(
            """DELETE FROM chat_messages WHERE chat = %(number)s AND EXISTS (
                   SELECT FROM deleted_messages AS gone
                   WHERE message = message_digest(%(source)s, %(session)s, id, at) AND gone.chat = %(key)s)""",
            chat,
        ).rowcount:
            _close_gaps(connection, chat["number"])
            store.reindex(connection, chat["number"], chat["project"], 0, zone)
    return added


def _close_gaps(connection: Connection, chat: int) -> None:
    connection.execute(
        """WITH ordered AS (SELECT id AS moved, row_number() OVER (ORDER BY position) - 1 AS place
                            FROM chat_messages WHERE chat = %(chat)s),
                emptied AS (DELETE FROM chats WHERE number = %(chat)s AND NOT EXISTS (SELECT FROM ordered))
           UPDATE chat_messages SET position = place FROM ordered WHERE chat = %(chat)s AND id = moved""",
        {"chat": chat},
        prepare=False,
    )
