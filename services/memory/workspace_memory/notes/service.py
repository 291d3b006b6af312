from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from ai_workspace.api.checkpoint import Checkpoint
from ai_workspace.api.memory import Actor, read_instant, topic_key
from ai_workspace.api.notes import LISTS, ItemRef, Receipt, Remember
from ai_workspace.api.scans import Fingerprint
from ai_workspace.common.errors import Conflict, NotFound
from ai_workspace.common.server.database import Connection
from ai_workspace.common.text import query_words
from workspace_memory import references
from workspace_memory.context import Context
from workspace_memory.model.event import Body, Event, digest_of, session_key
from workspace_memory.model.items import wording_of
from workspace_memory.notes import store
from workspace_memory.references import CLOSED_BY
from workspace_memory.repeats import RequestKey
from workspace_memory.screening import refuse_sensitive
from workspace_memory.similarity import misspelt_names, possible_conflicts
from workspace_memory.store import derived as state
from workspace_memory.store import events, ledger


@dataclass(frozen=True)
class _Draft:
    """A note whose `done` and `replaces` are still as the writer gave them."""

    name: str
    by: str
    session: str
    lists: dict[str, list[str]]
    next: str
    closing: dict[str, Sequence[str]]
    body: Body
    id: str = ""
    at: datetime | None = None


def save_checkpoint(context: Context, actor: Actor, checkpoint: Checkpoint) -> Receipt:
    connection, memory = context.connection, checkpoint.memory
    refuse_sensitive({"topic": memory.topic, "repo": memory.repo, **memory.lists()}, prefix="memory.")
    refuse_sensitive({"source": checkpoint.source, "next_context": checkpoint.next_context})
    fingerprint = digest_of(checkpoint.model_dump())[:32]
    if earlier := _checkpoint_with_id(connection, checkpoint.id):
        if earlier.fingerprint != fingerprint:
            message = "This session already has a checkpoint of this name, with other content. Give it a new name."
            raise Conflict(message, field="checkpoint")
        return _repeat(connection, earlier.event)
    session = session_key(checkpoint.source, checkpoint.session)
    content = digest_of(checkpoint.model_dump(include={"memory", "next_context", "explicit_memory"}))[:32]
    # Only the newest counts as a repeat, so that "A, then B, then A" ends on A.
    newest = events.newest_checkpoint(connection, session)
    if newest and newest.body["content"] == content:
        events.record_answer(connection, checkpoint.id, fingerprint, newest)
        return _repeat(connection, newest)
    draft = _Draft(
        id=checkpoint.id,
        at=read_instant(checkpoint.stamp),
        name=memory.topic,
        by=checkpoint.source if actor.is_owner else actor.name,
        session=session,
        lists={name: getattr(memory, name) for name in LISTS},
        next=checkpoint.next_context,
        closing={"done": memory.completed_todo},
        body={
            "source": checkpoint.source,
            "repo": memory.repo,
            "business": memory.business,
            "explicit": checkpoint.explicit_memory,
            "fingerprint": fingerprint,
            "content": content,
        },
    )
    return _write(context, draft)[1]


def remember(context: Context, actor: Actor, note: Remember, documents: Sequence[Fingerprint] | None) -> Receipt:
    refuse_sensitive(note.model_dump(exclude={"evidence", "session", "request_id"}))
    key = RequestKey.of(actor, note)
    if key and (earlier := key.earlier(context.connection)):
        return _repeat(context.connection, *earlier)
    evidence = _evidence(note.evidence, documents or ())
    draft = _Draft(
        name=note.topic,
        by=actor.name,
        # With no session given, an agent's day is one.
        session=session_key(actor.name, note.session or context.day(context.now)),
        lists={name: getattr(note, name) for name in LISTS},
        next=note.next,
        closing={"done": note.done, "replaces": note.replaces},
        body={"explicit": True, "model": note.model, "evidence": evidence},
    )
    event, receipt = _write(context, draft)
    if key:
        key.record(context.connection, event)
    if not all(each["sha256"] for each in evidence):
        receipt.warnings.append("Saved, but some evidence could not be read now, so a change in it will not show.")
    return receipt


def _write(context: Context, draft: _Draft) -> tuple[Event, Receipt]:
    connection = context.connection
    topic = state.topic_named(connection, draft.name)
    key = topic.key if topic else topic_key(draft.name)
    closed = {name: references.resolve(connection, key, each, CLOSED_BY[name]) for name, each in draft.closing.items()}
    misses = [miss for resolved in closed.values() for miss in resolved.misses]
    lists = draft.lists | {
        "next": [draft.next] if draft.next.strip() else [],
        **{f"unmatched_{name}": [m.text for m in resolved.misses if not m.state] for name, resolved in closed.items()},
    }
    body = draft.body | {name: resolved.ids for name, resolved in closed.items()}
    body["lists"] = {name: texts for name, texts in lists.items() if texts}
    # The name as written, and not today's, so that the same checkpoint is the same event on any server.
    written_key = topic_key(draft.name)
    body["name"] = draft.name if draft.name != written_key else ""
    at = draft.at or ledger.stamp(context.now, topic)
    event = Event.create("note", at, written_key, draft.by, body, id=draft.id, session=draft.session)
    warnings = [] if topic and topic.has_text else _new_topic_warnings(connection, key)
    if topic and event.order < topic.written:
        warnings += _old_stamp_warnings(connection, key, event)
    ledger.append(connection, event, topic)
    conflicts = _conflicts(connection, key, event) if topic else []
    return event, Receipt(
        id=event.id, changed=True, topic=key, unmatched=misses, possible_conflicts=conflicts, warnings=warnings
    )


def _repeat(connection: Connection, event: Event, warnings: Sequence[str] = ()) -> Receipt:
    """The first reply may never have arrived, so this one reports the misses again."""
    topic = state.topic_named(connection, event.topic)
    key = topic.key if topic else event.topic
    misses = [
        miss
        for name, kinds in CLOSED_BY.items()
        for miss in references.misses(connection, key, filter(None, event.lists.get(f"unmatched_{name}", ())), kinds)
    ]
    conflicts = _conflicts(connection, key, event)
    return Receipt(
        id=event.id, changed=False, topic=key, unmatched=misses, possible_conflicts=conflicts, warnings=list(warnings)
    )


def _checkpoint_with_id(connection: Connection, checkpoint_id: str) -> events.Answered | None:
    if event := events.get(connection, checkpoint_id):
        return events.Answered(event.body.get("fingerprint", ""), event)
    return events.answered(connection, checkpoint_id)


def _evidence(ids: Sequence[str], documents: Sequence[Fingerprint]) -> list[dict[str, str | None]]:
    if any(document.state == "not_found" for document in documents):
        raise NotFound("No document has one of these ids. Use ids that search_local gave.", field="evidence")
    hashes = {document.id: document.content_sha256 for document in documents if document.state == "available"}
    return [{"id": id, "sha256": hashes.get(id)} for id in dict.fromkeys(ids)]


def _conflicts(connection: Connection, topic: str, event: Event) -> list[ItemRef]:
    decisions = [text for text in event.lists.get("decisions", ()) if text]
    if not decisions:
        return []
    terms = {term for text in decisions for word in query_words(text) for term in word.core}
    own = set(map(wording_of, decisions))
    sharing = store.decisions_sharing(connection, topic, terms, limit=6 * len(decisions))
    alike = possible_conflicts(decisions, [item for item in sharing if item.wording not in own], limit=3)
    return [ItemRef(id=item.id, text=item.text) for item in alike]


def _new_topic_warnings(connection: Connection, key: str) -> list[str]:
    similar = misspelt_names([key.replace("-", "")], state.all_names(connection)).values()
    return [f"This started a new topic. If you meant {other}, merge them with workspace_revise." for other in similar]


def _old_stamp_warnings(connection: Connection, key: str, event: Event) -> list[str]:
    return [
        f"Saved as history: the topic has a {'next step' if kind == 'next' else kind} dated after this stamp, "
        "which stays current. To replace it, send a new checkpoint stamped now."
        for kind in store.superseded_kinds(connection, key, event)
    ]
