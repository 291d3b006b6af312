"""Lays out one topic as sections for the budget to fill. It reads nothing: all that it shows was loaded before."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
from typing import Any

from ai_workspace.api import recall as shown
from ai_workspace.api.notes import LISTS
from ai_workspace.api.scans import Fingerprint
from workspace_memory import views
from workspace_memory.context import Context
from workspace_memory.handoffs.view import view
from workspace_memory.model.handoffs import most_urgent_first
from workspace_memory.model.items import Item, state_now
from workspace_memory.model.kinds import KIND_IN_LIST, PASSING
from workspace_memory.model.lines import OVERWRITTEN_FOR, Line, line_for
from workspace_memory.recall import tiers
from workspace_memory.recall.asking import Asked
from workspace_memory.recall.budget import Draft, Section
from workspace_memory.recall.finding import Found
from workspace_memory.recall.loading import Loaded
from workspace_memory.recall.turns import Emphasis

_OLD = timedelta(days=7)
_ACTIVE = timedelta(minutes=15)
# A hit that scores under this share of its topic's best is no answer.
_WORTH_SHOWING = 0.25
_MATCHES = 8


@dataclass(frozen=True)
class Marks:
    """What is known of the loaded topics beside their items."""

    # The later note that may have outdated an item, by the item's id.
    later: Mapping[str, Item]
    # What took the place of a replaced answer, by its id.
    successors: Mapping[str, Item]
    # Statuses and next steps that were written over unseen, by id.
    overwritten: Mapping[str, Item]
    twins: Mapping[str, list[str]]
    documents: Mapping[str, Fingerprint]


@dataclass(frozen=True)
class Layout:
    context: Context
    reader: str
    asked: Asked
    marks: Marks
    found: Found
    loaded: Loaded
    emphasis: Emphasis

    def draft(self) -> Draft:
        topic, context = self.loaded.summary, self.context
        assert topic.updated is not None
        age = context.now - topic.updated
        head = shown.Briefing(
            topic=topic.key,
            stage=topic.stage,
            # A writer's clock may have been wrong.
            updated=context.time(min(topic.updated, context.now)),
            age_days=age.days if age >= _OLD else None,
            found_by=self.found.by,
        )
        return Draft(head, [section for section in (*self._names(), *self._sections()) if section.total])

    def _sections(self) -> list[Section]:
        if self.loaded.outline:
            return [*self._about(), *self._history(self.loaded.outline)]
        lists = [self._matches(), *self._lists()]
        if self.asked.only_those:
            return [each for each in lists if each.name in ("matches", *self.asked.lists)]
        return [*self._about(), *lists, *self._in_flight()]

    @cached_property
    def line(self) -> Line | None:
        return line_for(self.loaded.lines, self.asked.request.branch)

    def _names(self) -> Iterator[Section]:
        topic = self.loaded.summary
        if topic.name != topic.key:
            yield self._field("name", name=topic.name)

    def _about(self) -> Iterator[Section]:
        topic, now = self.loaded.summary, self.context.now
        if topic.repo:
            yield self._field("repo", repo=topic.repo)
        others = [name for name, at in topic.writers.items() if abs(now - at) < _ACTIVE and name != self.reader]
        yield self._section("active_agents", sorted(others, key=topic.writers.__getitem__, reverse=True))
        yield self._section("twins", self.marks.twins.get(topic.key, []))
        if self.line and self.line.branch:
            yield self._field("branch", branch=self.line.branch)
        if self.line and self.line.next and self.asked.is_in_time(self.line.next.at):
            yield self._next_step(self.line, self.line.next)

    def _next_step(self, line: Line, step: Item) -> Section:
        as_todo = (item for item in self.loaded.holding.get("todo", ()) if item.wording == step.wording)
        doubts = (self.marks.later.get(item.id) for item in (step, *as_todo))
        if later := next(filter(None, doubts), line.overtaken_by):
            entry = self._entry(step).model_copy(update={"later": views.later(self.context, later)})
            return self._field("earlier_next", earlier_next=entry)
        day, updated = self.context.day(step.at), self.loaded.summary.updated
        is_older = updated and day < self.context.day(min(updated, self.context.now))
        return self._field("next", next=step.text, **({"next_at": day} if is_older else {}))

    def _lists(self) -> Iterator[Section]:
        today = self.context.local(self.context.now).date()
        for name in ("rules", *LISTS):
            items = self._listed(name)
            total = len(items) if self.asked.due_before else self.loaded.totals.get(KIND_IN_LIST[name], len(items))
            if total or items:
                yield self._list(name, items, total, today)
        waiting = [each for each in most_urgent_first(self.loaded.handoffs) if self.asked.is_in_time(each.at)]
        entries = [view(self.context, each, self.loaded.summary) for each in waiting[: self._most("handoffs")]]
        yield self._section("handoffs", entries, len(waiting))

    def _list(self, name: str, items: Sequence[Item], total: int, today: date) -> Section:
        """Only those that could fit take turns. They stay in the list's order."""
        most = self._most(name)
        turns = self.emphasis.turns_of(name, items, today) if most else []
        best = sorted(sorted(range(len(turns)), key=turns.__getitem__)[:most])
        return Section(name, [items[each] for each in best], [turns[each] for each in best], total, show=self._entry)

    def _listed(self, name: str) -> list[Item]:
        if name == "status":
            return self._in_time(self.line.status if self.line else ())
        items, last = self._in_time(self.loaded.holding.get(KIND_IN_LIST[name], ())), self.asked.due_before
        if last:
            items = [item for item in items if item.due and item.due <= last]
        is_an_agenda = name == "todo" and self.asked.only_those
        return sorted(items, key=lambda item: item.due or date.max) if is_an_agenda else items

    def _in_flight(self) -> Iterator[Section]:
        now, line = self.asked.as_of or self.context.now, self.line
        ids = line.status[0].overwrote or () if line and line.status else ()
        hidden = (item for id in ids if (item := self.marks.overwritten.get(id)))
        unseen = [item for item in hidden if item.state == "current" and now - item.at < OVERWRITTEN_FOR]
        others = [each for each in self.loaded.lines if each != line and each.is_open(now)]
        branches = (self._in_time([*each.status, *filter(None, [each.step])]) for each in others)
        parallel = views.parallel_work(self.context, unseen)
        parallel += [views.line_of_work(self.context, items) for items in branches if items]
        yield self._section("parallel", parallel)
        yield self._section("finished", [*map(self._entry, self._reported())])

    def _reported(self) -> list[Item]:
        """What was reported finished, is not shown as some item's `later`, and no status has taken in since."""
        reports = self._in_time(item for item in self.loaded.items if item.kind in ("done_unlisted", "remark"))
        if not reports:
            return []
        status_at = max((item.at for item in self.loaded.holding.get("status", ())), default=None)
        pointed_at = {note.id for note in self.marks.later.values()}
        standing = (item for item in reports if item.state == "current" and item.id not in pointed_at)
        recent = (item for item in standing if status_at is None or item.at >= status_at)
        return sorted(recent, key=lambda item: item.recency, reverse=True)[: self._most("finished")]

    def _matches(self) -> Section:
        items = [*self._answers(), *(self._ended() if self.asked.since else ())]
        if self.asked.only_those:
            items = [item for item in items if item.kind in map(KIND_IN_LIST.get, self.asked.lists)]
        distinct = list({item.id: item for item in items}.values())
        best = distinct[: self.asked.most if self.asked.since else _MATCHES]
        # With no hits these only tell what was closed, and answer nothing.
        turns = self.emphasis.turns("matches" if self.found.hits else "closed", len(best))
        return Section("matches", best, turns, len(distinct), show=self._match)

    def _match(self, item: Item) -> shown.Match:
        return shown.Match(
            **vars(self._entry(item)),
            kind=item.kind,
            state=state_now(item, self.loaded.holding),
            replaced_by=views.later(self.context, self.marks.successors.get(item.id)),
        )

    def _answers(self) -> list[Item]:
        """The best hits, as they were at the time asked about, and each wording once."""
        loaded, hits = self.loaded, self.found.hits
        if not hits:
            return []
        then = {item.id: item for item in loaded.items} if self.asked.as_of else {}
        listed = {(item.kind, item.wording): item for items in loaded.holding.values() for item in items}
        best: dict[tuple[str, str], Item] = {}
        for hit in hits:
            item = then.get(hit.item.id, hit.item)
            if hit.score >= hits[0].score * _WORTH_SHOWING and self.asked.is_in_time(item.at):
                best.setdefault((item.kind, item.wording), listed.get((item.kind, item.wording), item))
        # The next step and the open handoffs have places of their own.
        elsewhere = {item.id for item in loaded.holding.get("next", ())}
        waiting = {handoff.id for handoff in loaded.handoffs}
        return [item for item in best.values() if item.id not in elsewhere and item.event not in waiting]

    def _ended(self) -> list[Item]:
        """What was closed in the time asked about, or written in it and no longer holds."""
        is_in_time = self.asked.is_in_time
        ended = [
            item
            for item in self.loaded.items
            if item.text
            and item.kind != "next"
            and state_now(item, self.loaded.holding) != "current"
            and (is_in_time(item.at) or (item.ended_at and is_in_time(item.ended_at)))
        ]
        return sorted(ended, key=lambda item: (item.kind not in PASSING, item.ended_at or item.at), reverse=True)

    def _history(self, outline: tiers.Outline) -> Iterator[Section]:
        context, loaded, most = self.context, self.loaded, self.asked.most
        history = [change for change in tiers.changes(loaded.items, loaded.events) if self.asked.is_in_time(change.at)]
        name_of = self.asked.grain.name_of
        periods = tiers.periods(history, lambda at: name_of(context.local(at).date()), outline, self.marks.later)
        if self.asked.request.depth == "digest":
            yield self._section("months", periods, outline.periods)
            return
        turns = self.emphasis.turns("log", len(history[:most]))
        yield Section("log", history[:most], turns, outline.changes, oldest_first=True, show=self._log_line)
        yield self._section("days", periods, outline.periods)

    def _log_line(self, change: tiers.Change) -> shown.Change:
        line = shown.Change(at=self.context.time(change.at), by=change.by, kind=change.kind, text=change.text)
        if item := change.item:
            state = state_now(item, self.loaded.holding)
            line.id, line.later = item.id, self._later(item)
            line.state = state if change.kind == item.kind and state != "current" else None
        return line

    def _entry(self, item: Item) -> shown.Item:
        return shown.Item(
            id=item.id,
            text=item.text,
            at=self.context.day(item.at),
            by=item.by,
            due=item.due.isoformat() if item.due else None,
            overdue=views.is_overdue(self.context, item) or None,
            later=self._later(item),
            evidence=views.evidence(item, self.marks.documents) or None,
        )

    def _later(self, item: Item) -> shown.Later | None:
        return views.later(self.context, self.marks.later.get(item.id)) if item.state == "current" else None

    def _section(self, name: str, entries: Sequence[Any], total: int = 0) -> Section:
        return Section(name, entries, self.emphasis.turns(name, len(entries)), total)

    def _field(self, section: str, /, **fields: object) -> Section:
        return Section(section, [fields], self.emphasis.turns(section, 1), inline=True)

    def _in_time(self, items: Iterable[Item]) -> list[Item]:
        if not self.asked.since and not self.asked.until:
            return list(items)
        return [item for item in items if self.asked.is_in_time(item.at)]

    def _most(self, name: str) -> int:
        if not self.emphasis.answers_only or name in ("rules", "status", *self.asked.lists):
            return self.asked.most
        return 0 if self.emphasis.rank else self.asked.most_beside_an_answer
