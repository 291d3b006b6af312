"""Another tool's entry as an event. Sensitive text is masked and long text is split, where a live write is refused."""

import textwrap
from collections.abc import Iterable
from datetime import datetime

from ai_workspace.api.memory import topic_key
from ai_workspace.api.transfer import Entry, EntryHandoff
from workspace_memory.model.event import Body, Event, session_key
from workspace_memory.screening import Masker, refuse_sensitive

_MAX_TEXT, _MAX_CONTENT, _MAX_SUMMARY = 2400, 16_000, 600
CUT = f"A handoff's content was cut to {_MAX_CONTENT:,} characters."


def pieces(texts: Iterable[str], mask: Masker) -> list[str]:
    def split(text: str) -> list[str]:
        if len(text) <= _MAX_TEXT:
            return [text]
        # A number that is parted from its label can look sensitive.
        return [mask.within(piece, _MAX_TEXT) for piece in textwrap.wrap(text, _MAX_TEXT, break_on_hyphens=False)]

    return [piece for text in texts for piece in split(mask(text))]


def event_of(entry: Entry, at: datetime, mask: Masker) -> Event:
    refuse_sensitive({"topic": entry.topic, "repo": entry.repo, "by": entry.by})
    key = topic_key(entry.topic)
    named: Body = {"name": entry.topic if entry.topic != key else ""}
    if entry.stage:
        return Event.create("stage", at, key, entry.by, {"stage": entry.stage}, id=entry.id)
    if entry.closes:
        return Event.create("close", at, key, entry.by, {"handoff": entry.closes}, id=entry.id)
    if entry.handoff:
        return Event.create("handoff", at, key, entry.by, named | _handoff_body(entry.handoff, mask), id=entry.id)
    lists = {name: pieces(texts, mask) for name, texts in entry.lists.items() if texts}
    body = named | {"lists": lists, "repo": entry.repo, "business": entry.business, "explicit": True}
    session = session_key(entry.by, entry.session or at.date().isoformat())
    return Event.create("note", at, key, entry.by, body, id=entry.id, session=session)


def was_cut(event: Event) -> bool:
    return any(text and len(text) == _MAX_CONTENT for text in event.lists.get("content", ()))


def _handoff_body(handoff: EntryHandoff, mask: Masker) -> Body:
    refuse_sensitive({"to": handoff.to, "requires": handoff.requires})
    summary, content = mask(handoff.summary), mask(handoff.content)
    if len(summary) > _MAX_SUMMARY:
        summary, content = mask.within(summary, _MAX_SUMMARY), f"{summary}\n\n{content}".strip()
    if len(content) > _MAX_CONTENT:
        content = mask.within(content, _MAX_CONTENT)
    lists = {
        "summary": [summary],
        "content": [content] if content else [],
        "action_items": pieces(handoff.action_items, mask),
    }
    body = handoff.model_dump(include={"to", "type", "priority", "requires"})
    return body | {"lists": {name: texts for name, texts in lists.items() if texts}}
