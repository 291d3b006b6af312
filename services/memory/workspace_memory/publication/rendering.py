"""Finds the files that changed events bear on, and renders those, all from one snapshot of the ledger."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from ai_workspace.api.publication import FORMAT_FILE, OutgoingFile, Render, Rendered, event_path, stem_of
from workspace_memory.context import Context
from workspace_memory.model.event import Event
from workspace_memory.model.fold import fold_names, fold_topic
from workspace_memory.publication import conflicts, event_file, format_file, overview_pages, store, topic_pages
from workspace_memory.publication.cards import MonthCard, TopicCard, day_of, month_of
from workspace_memory.publication.markdown import Pages
from workspace_memory.store import derived
from workspace_memory.store import events as ledger

# Raise this when the same events would give other pages or cards.
PAGES_VERSION = 2


def change_in(cursor: str) -> int:
    return int(cursor.rpartition(" ")[2])


def render(context: Context, request: Render, settled: int) -> Iterator[OutgoingFile | Rendered]:
    """The cursor stops at the change `settled`. What is rendered beyond it is rendered again next time."""
    connection = context.connection
    zone = ZoneInfo(request.time_zone) if request.time_zone else context.settings.time_zone
    basis, last = f"{PAGES_VERSION} {zone.key}", ledger.last_change(connection)
    cursor = request.cursor or ""
    goes_on = request.time_zone and cursor.rpartition(" ")[0] == basis == store.basis(connection)
    after = change_in(cursor) if goes_on and change_in(cursor) <= last else None
    if after is not None and store.has_unmerge_after(connection, after):
        after = None
    if after is None:
        store.start_afresh(connection, basis)
    if not request.time_zone:
        yield OutgoingFile(path=FORMAT_FILE, content=format_file.write(zone))
    rendering = _Rendering(context, zone)
    for events in store.changed_after(connection, after or 0):
        rendering.note(events)
        rendering.hold_back(events)
        if after is not None:
            rendering.note_neighbours(events)
        yield from (_file_of(event) for event in events if any(event.slots()))
    if after is None or rendering.days:
        for pages in rendering.pages():
            yield from (OutgoingFile(path=path, content=content) for path, content in pages.items())
        yield from rendering.events_without_text()
    yield Rendered(cursor=f"{basis} {settled}", covers_all=after is None, covers=sorted(rendering.covers))


def _file_of(event: Event, only_beside: list[str] | None = None) -> OutgoingFile:
    content, objection = event_file.write(event), conflicts.objection_to(event)
    return OutgoingFile(path=event_path(event.id), content=content, objection=objection, only_beside=only_beside)


class _Rendering:
    def __init__(self, context: Context, zone: ZoneInfo) -> None:
        self.days: set[str] = set()
        self.covers: set[str] = set()
        self._connection, self._zone = context.connection, zone
        self._today = fold_names(store.naming(context.connection))
        self._months_by_topic: dict[str, set[str]] = defaultdict(set)
        self._refolded: set[str] = set()
        self._digests: set[str] = set()
        self._without_text: dict[str, Event] = {}
        # For each topic that has no text left, the paths of its events.
        self._forgotten: dict[str, list[str]] = {}

    def note(self, events: Iterable[Event]) -> None:
        for event in events:
            key = self._today.get(event.topic, event.topic)
            self.days.add(day_of(event.at, self._zone))
            self._months_by_topic[key].add(month_of(event.at, self._zone))
            if event.refolds:
                self._refolded.add(key)

    def hold_back(self, events: Iterable[Event]) -> None:
        self._without_text |= {event.id: event for event in events if not any(event.slots())}

    def events_without_text(self) -> Iterator[OutgoingFile]:
        """Of a forgotten topic only the name is left, and a repository that never had the topic is not told it."""
        for event in self._without_text.values():
            paths = self._forgotten.get(self._today.get(event.topic, event.topic))
            is_needed_by_others = event.refolds or paths is None
            yield _file_of(event, paths if is_needed_by_others else [event_path(event.id)])

    def note_neighbours(self, events: Sequence[Event]) -> None:
        """What these close has another state now, and the day on which one of their items was closed quotes it."""
        closed = derived.refined_items(self._connection, [id for event in events for id in event.targets])
        self.note(ledger.with_ids(self._connection, {item.event for item in closed.values()}))
        self.note(store.touching(self._connection, events))

    def pages(self) -> Iterator[Pages]:
        connection = self._connection
        for key, months in self._months_by_topic.items():
            yield from self._topic(key, months)
        yield from map(self._day, self.days)
        days = store.days(connection)
        for month in self._digests:
            cards = store.topics_of_month(connection, month)
            items = derived.refined_items(connection, overview_pages.digest_ids(cards.values()))
            self._cover(overview_pages.digest_path(month))
            yield overview_pages.digest_page(month, cards, [day for day in days if day.startswith(month)], items)
        topics = store.topics(connection)
        items = derived.refined_items(connection, overview_pages.index_ids(topics))
        index = overview_pages.index_pages(topics, list({day[:7] for day in days}), items, self._zone)
        self._cover(*index)
        yield index

    def _topic(self, key: str, months: Collection[str]) -> Iterator[Pages]:
        connection = self._connection
        keys = {key, *(former for former, topic in self._today.items() if topic == key)}
        by_month: dict[str, list[Event]] = defaultdict(list)
        was_forgotten = store.has_no_page(connection, keys)
        if key in self._refolded:
            self._digests |= store.drop_cards(connection, keys)
            self.covers |= set(map(topic_pages.topic_folder, keys))
            for event in store.under_keys(connection, keys):
                by_month[month_of(event.at, self._zone)].append(event)
        else:
            by_month = {month: store.between(connection, *self._month_span(month), keys) for month in months}
        summary = store.summary(connection, key)
        for month, events in by_month.items():
            # Adding an event that the summary has already seen changes nothing.
            for event in events:
                summary.add(event)
            yield self._month(key, month, events)
        cards = store.months_of_topic(connection, key)
        card = TopicCard.of(summary, cards)
        store.save_topic(connection, summary, card)
        self._cover(*map(topic_pages.topic_path, keys))
        if was_forgotten or not card:
            own = store.under_keys(connection, keys)
            self.hold_back(own)
            if not card:
                self._forgotten[key] = [event_path(event.id) for event in own]
        if card:
            items = derived.refined_items(connection, topic_pages.ids_shown(card, cards))
            yield topic_pages.topic_page(key, card, cards, items, self._zone)
            yield from (topic_pages.former_name_page(former, key, card) for former in keys - {key})

    def _month(self, key: str, month: str, events: Sequence[Event]) -> Pages:
        state = fold_topic(key, events, store.touching(self._connection, events))
        store.save_month(self._connection, key, month, MonthCard.of(state))
        self._digests.add(month)
        sent = {event.id: event for event in events if event.type == "handoff"}
        self._cover(topic_pages.month_path(key, month), *map(topic_pages.handoff_path, sent))
        pages = topic_pages.month_page(key, month, state.items, self._zone)
        for handoff in state.handoffs:
            pages |= topic_pages.handoff_page(handoff, sent[handoff.id], self._zone)
        return pages

    def _day(self, day: str) -> Pages:
        connection, start = self._connection, date.fromisoformat(day)
        events = store.between(connection, self._midnight(start), self._midnight(start + timedelta(days=1)))
        closed = derived.refined_items(connection, [id for event in events for id in event.targets])
        retractions = (event for event in store.touching(connection, events) if event.type == "retract")
        retracted = {id for event in retractions for id in event.targets}
        pages = overview_pages.day_page(day, events, closed, retracted, self._zone)
        store.set_day(connection, day, has_page=bool(pages))
        self._cover(overview_pages.day_path(day))
        return pages

    def _cover(self, *pages: str) -> None:
        self.covers.update(map(stem_of, pages))

    def _month_span(self, month: str) -> tuple[datetime, datetime]:
        first = date.fromisoformat(f"{month}-01")
        return self._midnight(first), self._midnight((first + timedelta(days=31)).replace(day=1))

    def _midnight(self, day: date) -> datetime:
        return datetime.combine(day, time.min, self._zone)
