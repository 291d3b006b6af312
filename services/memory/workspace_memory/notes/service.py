"""A write is committed first. Only then, outside any lock, is it compared with what memory held."""

from collections.abc import Sequence
from datetime import date

from ai_workspace.api.checkpoint import Checkpoint
from ai_workspace.api.errors import Conflict, NotFound
from ai_workspace.api.memory import Actor, read_instant
from ai_workspace.api.notes import LISTS, NOTE_LISTS, REFERENCES, Receipt, Remember
from ai_workspace.api.scans import Fingerprint
from ai_workspace.common.server.database import Connection
from workspace_memory.context import Context, Memory
from workspace_memory.model.bodies import Evidence, Note, item_id
from workspace_memory.model.event import Event, digest_of, session_key
from workspace_memory.notes.receipts import receipt_for
from workspace_memory.notes.writing import Draft, Outcome, repeated, write
from workspace_memory.repeats import RequestKey
from workspace_memory.screening import masked, refuse_sensitive
from workspace_memory.store import derived, events
from workspace_memory.store.locks import Scope

_UNREAD_EVIDENCE = "Saved, but some evidence could not be read now, so a change in it will not show."


def save_checkpoint(memory: Memory, actor: Actor, checkpoint: Checkpoint) -> Receipt:
    said = checkpoint.memory
    refuse_sensitive({"topic": said.topic, "repo": said.repo, **said.lists()}, prefix="memory.")
    refuse_sensitive({"source": checkpoint.source, "next_context": checkpoint.next_context})
    with memory.writing(_scope_of(checkpoint), brief=True) as context:
        outcome = _write_checkpoint(context, actor, checkpoint)
    return receipt_for(memory, outcome)


def remember(memory: Memory, actor: Actor, note: Remember, documents: Sequence[Fingerprint] | None) -> Receipt:
    # A masked name would be another topic's too.
    refuse_sensitive({"topic": note.topic, "branch": note.branch, "model": note.model})
    note, masks = masked(note, (*NOTE_LISTS, *REFERENCES, "next"))
    key = RequestKey.of(actor, note)
    with memory.writing(Scope([note.topic], others=[key.key] if key else []), brief=True) as context:
        outcome = _write_note(context, actor, note, key, documents or ())
    return receipt_for(memory, outcome).model_copy(update={"masked": masks})


def _scope_of(checkpoint: Checkpoint) -> Scope:
    """Its ids can be known in advance, so an event that names them may be arriving from another server right now."""
    said = checkpoint.memory
    lists = said.lists() | {"next": [checkpoint.next_context], "unmatched_done": said.completed_todo}
    ids = [item_id(checkpoint.id, name, position) for name, texts in lists.items() for position in range(len(texts))]
    return Scope([said.topic], items=ids, events=[checkpoint.id])


def _write_checkpoint(context: Context, actor: Actor, checkpoint: Checkpoint) -> Outcome:
    connection, said = context.connection, checkpoint.memory
    fingerprint = digest_of(checkpoint.model_dump())[:32]
    if earlier := _checkpoint_with_id(connection, checkpoint.id):
        if earlier.fingerprint != fingerprint:
            message = "This session already has a checkpoint of this name, with other content. Give it a new name."
            raise Conflict(message, field="checkpoint")
        return repeated(connection, earlier.event)
    session = session_key(checkpoint.source, checkpoint.session)
    content = digest_of(checkpoint.model_dump(include={"memory", "next_context", "explicit_memory"}))[:32]
    if same := _last_word_if_it_says(connection, session, content):
        events.record_answer(connection, checkpoint.id, fingerprint, same)
        return repeated(connection, same)
    stamp = read_instant(checkpoint.stamp)
    draft = Draft(
        id=checkpoint.id,
        at=stamp,
        day=stamp.date(),
        name=said.topic,
        by=checkpoint.source if actor.is_owner else actor.name,
        session=session,
        lists={name: getattr(said, name) for name in LISTS} | {"next": _step(checkpoint.next_context)},
        done=said.completed_todo,
        body=Note(
            source=checkpoint.source,
            repo=said.repo or None,
            business=said.business,
            explicit=checkpoint.explicit_memory,
            fingerprint=fingerprint,
            content=content,
        ),
    )
    return write(context, draft)


def _write_note(
    context: Context, actor: Actor, note: Remember, key: RequestKey | None, documents: Sequence[Fingerprint]
) -> Outcome:
    if key and (earlier := key.earlier(context.connection)):
        return repeated(context.connection, earlier)
    written_at = min(context.read_time(note.written_at), context.now) if note.written_at else None
    day = context.local(written_at or context.now).date()
    evidence = _evidence(note.evidence, documents)
    lists = {name: getattr(note, name) for name in NOTE_LISTS} | {"next": _step(note.next)}
    if note.due and not note.todo:
        # Only a TODO can be due, so a next step with a date is one too.
        lists["todo"] = lists["next"]
    draft = Draft(
        at=written_at,
        day=day,
        name=note.topic,
        by=actor.name,
        # With no session given, an agent's day is one.
        session=session_key(actor.name, note.session or day.isoformat()),
        lists=lists,
        done=note.done,
        replaces=note.replaces,
        keep=note.keep,
        due=date.fromisoformat(note.due) if note.due else None,
        branch=note.branch,
        body=Note(explicit=True, model=note.model or None, evidence=evidence),
    )
    outcome = write(context, draft)
    if key:
        key.record(context.connection, outcome.events[0])
    if not all(each["sha256"] for each in evidence):
        outcome.warnings.append(_UNREAD_EVIDENCE)
    return outcome


def _step(text: str) -> list[str]:
    return [text] if text.strip() else []


def _checkpoint_with_id(connection: Connection, checkpoint_id: str) -> events.Answered | None:
    if event := events.get(connection, checkpoint_id):
        return events.Answered((isinstance(event.body, Note) and event.body.fingerprint) or "", event)
    return events.answered(connection, checkpoint_id)


def _last_word_if_it_says(connection: Connection, session: str, content: str) -> Event | None:
    """The same news is new again once anyone has written to the topic in between."""
    newest = events.newest_checkpoint(connection, session)
    if not newest or not isinstance(newest.body, Note) or newest.body.content != content:
        return None
    topic = derived.topic_keyed(connection, newest.topic)
    return newest if topic and topic.written <= newest.order else None


def _evidence(ids: Sequence[str], documents: Sequence[Fingerprint]) -> list[Evidence]:
    if any(document.state == "not_found" for document in documents):
        raise NotFound("No document has one of these ids. Use ids that search_local gave.", field="evidence")
    hashes = {document.id: document.content_sha256 for document in documents if document.state == "available"}
    return [Evidence(id=id, sha256=hashes.get(id)) for id in dict.fromkeys(ids)]
