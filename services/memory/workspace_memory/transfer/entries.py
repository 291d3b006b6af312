"""Another tool's entry as an event. Sensitive text is masked and long text is split, where a live write is refused."""

import textwrap
from collections.abc import Iterable
from datetime import datetime

from ai_workspace.api.base import parse
from ai_workspace.api.names import topic_key
from ai_workspace.api.transfer import Entry, EntryHandoff
from workspace_memory.model.bodies import MAX_CONTENT, MAX_TEXT, Close, Note, Sending, Staging
from workspace_memory.model.event import Event, session_key
from workspace_memory.screening import Masker, refuse_sensitive

_MAX_SUMMARY = 600
CUT = f"A handoff's content was cut to {MAX_CONTENT:,} characters."


def pieces(texts: Iterable[str], mask: Masker) -> list[str]:
    def split(text: str) -> list[str]:
        if len(text) <= MAX_TEXT:
            return [text]
        # A number that is parted from its label can look sensitive.
        return [mask.within(piece, MAX_TEXT) for piece in textwrap.wrap(text, MAX_TEXT, break_on_hyphens=False)]

    return [piece for text in texts for piece in split(mask(text))]


def event_of(entry: Entry, at: datetime, mask: Masker) -> Event:
    refuse_sensitive({"topic": entry.topic, "repo": entry.repo, "by": entry.by})
    key = topic_key(entry.topic)
    name = entry.topic if entry.topic != key else None
    if entry.stage:
        return Event.create(Staging(stage=entry.stage), at, key, entry.by, id=entry.id)
    if entry.closes:
        return Event.create(parse(Close, {"handoff": entry.closes}), at, key, entry.by, id=entry.id)
    if entry.handoff:
        return Event.create(_sending(entry.handoff, name, mask), at, key, entry.by, id=entry.id)
    lists = {name: pieces(texts, mask) for name, texts in entry.lists.items() if texts}
    fields = {"name": name, "lists": lists, "repo": entry.repo or None, "business": entry.business, "explicit": True}
    session = session_key(entry.by, entry.session or at.date().isoformat())
    return Event.create(parse(Note, fields), at, key, entry.by, id=entry.id, session=session)


def was_cut(event: Event) -> bool:
    return any(text and len(text) == MAX_CONTENT for text in event.lists.get("content", ()))


def _sending(handoff: EntryHandoff, name: str | None, mask: Masker) -> Sending:
    refuse_sensitive({"to": handoff.to, "requires": handoff.requires})
    summary, content = mask(handoff.summary), mask(handoff.content)
    if len(summary) > _MAX_SUMMARY:
        summary, content = mask.within(summary, _MAX_SUMMARY), f"{summary}\n\n{content}".strip()
    if len(content) > MAX_CONTENT:
        content = mask.within(content, MAX_CONTENT)
    lists = {
        "summary": [summary],
        "content": [content] if content else [],
        "action_items": pieces(handoff.action_items, mask),
    }
    fields = handoff.model_dump(include={"to", "type", "priority", "requires"})
    return parse(Sending, fields | {"name": name, "lists": {each: texts for each, texts in lists.items() if texts}})
