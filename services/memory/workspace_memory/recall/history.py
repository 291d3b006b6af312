"""Loads the newest part of a topic's history for a log or a digest, and the counts of all of it."""

from collections import Counter
from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta

from ai_workspace.common.server.database import Connection
from workspace_memory.context import Context
from workspace_memory.model.items import Item
from workspace_memory.model.kinds import PASSING
from workspace_memory.model.summary import Summary
from workspace_memory.recall import history_store as store
from workspace_memory.recall import loading, past, tiers
from workspace_memory.recall.asking import INSTANT, Asked
from workspace_memory.recall.history_store import Span
from workspace_memory.recall.loading import Loaded
from workspace_memory.store import derived

_ALWAYS = Span(datetime.min.replace(tzinfo=UTC), datetime.max.replace(tzinfo=UTC))


def recent(context: Context, topic: Summary, asked: Asked) -> Loaded:
    connection, grain = context.connection, asked.grain
    window = Span(asked.since + INSTANT if asked.since else _ALWAYS.first, asked.until or _ALWAYS.last)
    stretches = store.stretches(connection, topic.key, window)
    days = {context.local(at).date() for each in stretches for at in (each.first, each.last)}
    starts = sorted({grain.start_of(day) for day in days}, reverse=True)
    spans = {grain.name_of(day): _span(context, grain, day, window) for day in starts[: asked.most_periods]}
    tallied = store.tallies(connection, topic.key, list(spans.values()), grain.texts_read)
    sketches = {
        name: tiers.Sketch(Counter({(kind, by): count for kind, by, count in each.rows}), each.texts)
        for name, each in zip(spans, tallied, strict=True)
    }
    items = store.quotable_items(connection, topic.key, list(spans.values()), asked.as_of or _ALWAYS.last)
    events = []
    if asked.request.depth == "log":
        items += store.last_changed_items(connection, topic.key, window, asked.most)
        events = store.last_topic_changes(connection, topic.key, window, asked.most)
    if asked.as_of:
        loaded = past.as_it_stood(connection, topic, asked.as_of, 1, items)
    else:
        loaded = _with_lines(connection, topic, asked.request.branch, items)
    outline = tiers.Outline(sum(each.changes for each in stretches), len(starts), sketches)
    return replace(loaded, events=events, outline=outline)


def _with_lines(connection: Connection, topic: Summary, branch: str, items: list[Item]) -> Loaded:
    # Whether a status still holds goes by the latest of its branch, however old that branch is.
    branches = {branch, *(item.branch for item in items if item.kind in PASSING)}
    [lines] = loading.present(connection, [topic], {}, branches)
    # A doubt about a TODO is one about the next step that says the same.
    steps = [item.wording for item in lines.items if item.kind == "next"]
    alike = derived.items_worded(connection, topic.key, steps) if steps else []
    known = (*items, *lines.items, *(item for item in alike if item.kind == "todo"))
    return replace(lines, items=list({item.id: item for item in known}.values()))


def _span(context: Context, grain: tiers.Grain, start: date, window: Span) -> Span:
    zone, last_day = context.settings.time_zone, grain.start_of(start + grain.longest) - timedelta(days=1)
    # Where the clocks go back at midnight, the day ends with the second of its two last hours.
    first, last = datetime.combine(start, time.min, zone), datetime.combine(last_day, time.max.replace(fold=1), zone)
    return Span(max(first, window.first), min(last, window.last))
