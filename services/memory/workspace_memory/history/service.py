"""Takes chats in."""

from ai_workspace.api.errors import NotAllowed
from ai_workspace.api.history import MAX_MESSAGE_CHARACTERS, MAX_NAME_CHARACTERS, Conversation, Stored
from workspace_memory.context import Context, Memory
from workspace_memory.history import store, tombstones
from workspace_memory.history.parts import Line
from workspace_memory.screening import Masker
from workspace_memory.settings import MemorySettings


def require_cold(settings: MemorySettings) -> None:
    if not settings.cold:
        raise NotAllowed("Chat history is off. The owner turns it on with AIW_COLD=true.")


def save(memory: Memory, conversation: Conversation, *, dry_run: bool = False, undelete: bool = False) -> Stored:
    """Messages that were deleted here are left out, unless `undelete` is set."""
    require_cold(memory.settings)
    mask = Masker()
    # What is stored keeps to the limits of what is sent, so that an export can be imported.
    title = conversation.title and mask.within(conversation.title, MAX_NAME_CHARACTERS)
    # Chats are no part of the ledger, so an import keeps no agent's write waiting.
    with memory.apart() as context:
        connection = context.connection
        lines = [
            Line(
                each.id,
                mask.within(each.speaker, MAX_NAME_CHARACTERS),
                mask.within(each.text, MAX_MESSAGE_CHARACTERS),
                context.read_time(each.at),
            )
            for each in conversation.messages
        ]
        deleted = tombstones.deleted_among(connection, conversation, lines)
        if undelete and not dry_run:
            tombstones.lift(connection, list(deleted.values()))
        elif deleted and not undelete:
            # The title may quote what was deleted, and the source no longer counts as read whole.
            title, conversation = None, conversation.model_copy(update={"revision": None})
            lines = [line for line in lines if line.id not in deleted]
        is_written = bool(lines) and not dry_run
        chat = (
            store.hold_chat(connection, conversation, title)
            if is_written
            else store.find_chat(connection, conversation)
        )
        held = store.lines_with_ids(connection, chat, [line.id for line in lines]) if chat else {}
        changed = [line for line in lines if held.get(line.id) != line]
        if chat and changed and is_written:
            first = store.save_lines(connection, chat, changed)
            store.reindex(connection, chat, conversation.project, first, memory.settings.time_zone)
    updated = sum(line.id in held for line in changed)
    return Stored(
        changed=bool(changed),
        added=len(changed) - updated,
        updated=updated,
        masked=mask.kinds.total(),
        deleted=len(conversation.messages) - len(lines),
    )


def reindex_if_outdated(context: Context) -> None:
    for chat in store.outdated_chats(context.connection):
        store.reindex(context.connection, chat["number"], chat["project"], 0, context.settings.time_zone)
