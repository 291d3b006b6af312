"""Lays out one topic as sections for the budget to fill. It reads nothing: all that it shows was loaded before."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from ai_workspace.api.memory import Actor
from ai_workspace.api.notes import LISTS
from ai_workspace.api.recall import RecallRequest
from ai_workspace.api.scans import Fingerprint
from ai_workspace.common.client import Json
from workspace_memory.context import Context
from workspace_memory.handoffs.view import view
from workspace_memory.model.handoffs import most_urgent_first
from workspace_memory.model.items import KINDS, Item, state_now
from workspace_memory.recall import tiers
from workspace_memory.recall.budget import Draft, Section
from workspace_memory.recall.finding import Found
from workspace_memory.recall.loading import Loaded

# Bytes, with a text of a few letters.
SMALLEST_ENTRY = 72

_OLD = timedelta(days=7)
_ACTIVE = timedelta(minutes=15)
_MATCHES = 8
# A hit that scores under this share of its topic's best is no answer.
_WORTH_SHOWING = 0.25
# Every list has its first turn before any has a second. After that, a smaller step means more of the budget.
_STEPS = {"context": 1.5, "status": 0.2, "decisions": 1, "todo": 1, "failed_approaches": 1.5, "links": 3}


@dataclass(frozen=True)
class Layout:
    context: Context
    actor: Actor
    request: RecallRequest
    documents: Mapping[str, Fingerprint]
    since: datetime | None
    until: datetime | None

    def draft(self, found: Found, loaded: Loaded) -> Draft:
        topic, context = loaded.summary, self.context
        assert topic.updated is not None
        head: Json = {"topic": topic.key, "stage": topic.stage, "updated": context.time(topic.updated)}
        if context.now - topic.updated >= _OLD:
            head["age_days"] = (context.now - topic.updated).days
        head["found_by"] = found.by
        body = self._present(found, loaded) if self.request.depth == "brief" else self._history(loaded)
        return Draft(head, [*self._about(loaded, topic.updated), *body])

    def _about(self, loaded: Loaded, updated: datetime) -> Iterator[Section]:
        topic, context = loaded.summary, self.context
        if topic.name != topic.key:
            yield Section("name", [{"name": topic.name}], start=0.1, inline=True)
        if topic.repo:
            yield Section("repo", [{"repo": topic.repo}], start=0.1, inline=True)
        others = [name for name, at in topic.writers.items() if context.now - at < _ACTIVE and name != self.actor.name]
        yield Section("active_agents", sorted(others, key=topic.writers.__getitem__, reverse=True), start=0.1)
        for item in self._in_time(loaded.holding.get("next", ())):
            day = context.day(item.at)
            dated = {"next_at": day} if day != context.day(updated) else {}
            yield Section("next", [{"next": item.text, **dated}], inline=True)

    def _present(self, found: Found, loaded: Loaded) -> Iterator[Section]:
        for name in LISTS:
            items = self._in_time(loaded.holding.get(KINDS[name], ()))
            total = loaded.totals.get(KINDS[name], len(items))
            yield Section(name, [*map(self._entry, items[: self._most])], step=_STEPS[name], total=total)
        matches = self._answers(found, loaded) + (self._ended(loaded) if self.since else [])
        distinct = list({item.id: item for item in matches}.values())
        entries = [
            {"id": item.id, "kind": item.kind, "state": state_now(item, loaded.holding)} | self._entry(item)
            for item in distinct[: self._most]
        ]
        yield Section("matches", entries, start=0.05, step=0.7, total=len(distinct))
        waiting = [each for each in most_urgent_first(loaded.handoffs) if self._is_in_time(each.at)]
        views = [view(self.context, handoff, loaded.summary) for handoff in waiting[: self._most]]
        yield Section("handoffs", views, total=len(waiting))

    def _history(self, loaded: Loaded) -> Iterator[Section]:
        context, most = self.context, self._most
        history = [change for change in tiers.changes(loaded.items, loaded.events) if self._is_in_time(change.at)]
        if self.request.depth == "digest":
            months, total = tiers.periods(history, lambda at: context.day(at)[:7], most)
            yield Section("months", months, total=total)
            return
        lines = [tiers.log_line(change, loaded.holding, context.time) for change in history[:most]]
        yield Section("log", lines, total=len(history), oldest_first=True)
        days, total = tiers.periods(history, context.day, most // 4)
        yield Section("days", days, start=5, step=4, total=total)

    def _answers(self, found: Found, loaded: Loaded) -> list[Item]:
        """The best hits, as they were at the time asked about, and each wording once."""
        then = {item.id: item for item in loaded.items} if self.request.as_of else {}
        listed = {(item.kind, item.wording): item for items in loaded.holding.values() for item in items}
        best: dict[tuple[str, str], Item] = {}
        for hit in found.hits:
            item = then.get(hit.item.id, hit.item)
            if hit.score >= found.hits[0].score * _WORTH_SHOWING and self._is_in_time(item.at):
                best.setdefault((item.kind, item.wording), listed.get((item.kind, item.wording), item))
        # The next step and the open handoffs have places of their own.
        elsewhere = {item.id for item in loaded.holding.get("next", ())}
        waiting = {handoff.id for handoff in loaded.handoffs}
        return [item for item in best.values() if item.id not in elsewhere and item.event not in waiting][:_MATCHES]

    def _ended(self, loaded: Loaded) -> list[Item]:
        """What was closed in the time asked about, or written in it and no longer holds."""
        ended = [
            item
            for item in loaded.items
            if item.kind != "next"
            and state_now(item, loaded.holding) != "current"
            and (self._is_in_time(item.at) or (item.ended_at and self._is_in_time(item.ended_at)))
        ]
        return sorted(ended, key=lambda item: (item.kind != "status", item.ended_at or item.at), reverse=True)

    def _entry(self, item: Item) -> Json:
        entry: Json = {"id": item.id, "text": item.text, "at": self.context.day(item.at), "by": item.by}
        if item.evidence:
            entry["evidence"] = [_evidence(each, self.documents.get(each["id"])) for each in item.evidence]
        return entry

    def _in_time(self, items: Iterable[Item]) -> Sequence[Item]:
        return [item for item in items if self._is_in_time(item.at)]

    def _is_in_time(self, at: datetime) -> bool:
        return (self.since is None or at > self.since) and (self.until is None or at <= self.until)

    @property
    def _most(self) -> int:
        return self.request.budget // SMALLEST_ENTRY


def _evidence(recorded: Json, now: Fingerprint | None) -> Json:
    if now is None or now.state == "not_found":
        return {"id": recorded["id"], "state": "unknown"}
    state: str = now.state
    if now.state == "available":
        comparable = recorded["sha256"] and now.content_sha256
        state = "unknown" if not comparable else "unchanged" if recorded["sha256"] == now.content_sha256 else "changed"
    return {"id": recorded["id"], **({"filename": now.filename} if now.filename else {}), "state": state}
