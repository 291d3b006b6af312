"""All of memory, a page of records at a time: events in the order of their last change, chats, and their tombstones."""

from ai_workspace.api.transfer import ExportPage
from ai_workspace.common.client import Json
from ai_workspace.common.server.database import Connection
from workspace_memory.history import store as chats
from workspace_memory.history import tombstones
from workspace_memory.model.event import utc_text
from workspace_memory.publication import event_file
from workspace_memory.store import events

_EVENTS = 500
# So that a record stays within what an import takes, even with the longest messages.
_MESSAGES = 20
_RECORDS_OF_CHATS = 50
_CHARACTERS = 2_000_000
_TOMBSTONES = 2000


def page(connection: Connection, request: ExportPage) -> Json:
    kind, *numbers = request.after.split(":")
    if kind == "deleted":
        return _deleted(connection, numbers[0])
    if kind == "chat":
        return _chats(connection, *map(int, numbers))
    rows = connection.execute(
        """SELECT id, refined, change,
                  (SELECT json_agg(json_build_object('key', key, 'fingerprint', fingerprint) ORDER BY key)
                   FROM receipts WHERE event = events.id) AS answers
           FROM events WHERE change > %s ORDER BY change LIMIT %s""",
        [int(numbers[0]), _EVENTS],
    ).fetchall()
    by_id = {event.id: event for event in events.with_ids(connection, [row["id"] for row in rows])}
    records = [
        {"event": event_file.fields_of(by_id[row["id"]]), "refined": row["refined"]}
        | ({"answers": row["answers"]} if row["answers"] else {})
        for row in rows
    ]
    following = f"event:{rows[-1]['change']}" if rows else "chat:0:0" if request.history else None
    return {"ok": True, "records": records, "next": following}


def _chats(connection: Connection, chat: int | None, position: int) -> Json:
    records: list[Json] = []
    characters = 0
    while chat is not None and len(records) < _RECORDS_OF_CHATS and characters < _CHARACTERS:
        if lines := chats.lines_from(connection, chat, position, _MESSAGES):
            messages = [line._asdict() | {"at": utc_text(line.at)} for line in lines]
            records.append({"conversation": chats.chat_numbered(connection, chat) | {"messages": messages}})
            position, characters = position + len(lines), characters + sum(len(line.text) for line in lines)
        else:
            chat, position = chats.next_chat(connection, chat), 0
    return {"ok": True, "records": records, "next": "deleted:" if chat is None else f"chat:{chat}:{position}"}


def _deleted(connection: Connection, after: str) -> Json:
    if found := tombstones.after(connection, after, _TOMBSTONES):
        return {"ok": True, "records": [{"deleted_messages": found}], "next": f"deleted:{found[-1][0]}"}
    return {"ok": True, "records": [], "next": None}
