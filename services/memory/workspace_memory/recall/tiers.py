"""A topic's history at three grains: single changes, days and months. No I/O and no model."""

from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from datetime import date, datetime, timedelta
from math import log
from typing import NamedTuple

from ai_workspace.api.recall import Period
from ai_workspace.common.text import query_words
from ai_workspace.common.text.korean import without_suffix
from workspace_memory.model.bodies import Naming, Staging, Unmerge
from workspace_memory.model.event import Event
from workspace_memory.model.items import Item
from workspace_memory.model.kinds import KINDS

_KEYWORDS = 8
_DECISIONS = 3
_WRITERS = 5
_ORDER_OF_KINDS = {kind: place for place, kind in enumerate(KINDS)}
_QUOTED_CHARACTERS = 160


class Change(NamedTuple):
    at: datetime
    by: str
    kind: str
    text: str
    item: Item | None = None


class Grain(NamedTuple):
    """How long a period is."""

    start_of: Callable[[date], date]
    name_of: Callable[[date], str]
    longest: timedelta
    # A period's keywords come from this many of its newest texts.
    texts_read: int
    # The least that each further period takes of a reply. In a log, some changes come before each day.
    bytes_for_one: int


DAY = Grain(lambda day: day, date.isoformat, timedelta(days=1), 60, 600)
MONTH = Grain(lambda day: day.replace(day=1), lambda day: day.isoformat()[:7], timedelta(days=31), 300, 150)


class Sketch(NamedTuple):
    """Of one period."""

    # Its changes, by kind and writer.
    tally: Counter[tuple[str, str]]
    texts: list[str]


class Outline(NamedTuple):
    """How many changes and periods a history has, and its newest periods by name, the newest first."""

    changes: int
    periods: int
    sketches: Mapping[str, Sketch]


def changes(items: Iterable[Item], events: Iterable[Event]) -> list[Change]:
    """Newest first. Of one note, what it ended comes before what it wrote."""
    as_written = sorted(items, key=lambda item: (item.at, item.event, _ORDER_OF_KINDS[item.kind], item.position))
    found = [*_item_changes(as_written), *_topic_changes(events)]
    return sorted(found, key=lambda change: change.at)[::-1]


def keywords_by_month(history: Sequence[Change], month_of: Callable[[datetime], str]) -> dict[str, list[str]]:
    """Of a history that was loaded whole."""
    texts = {
        month: [item.text for item in _written(group) if item.kind != "link"][: MONTH.texts_read]
        for month, group in _by_period(history, month_of).items()
    }
    return _keywords(texts)


def periods(
    history: Sequence[Change], name_of: Callable[[datetime], str], outline: Outline, doubted: Container[str]
) -> list[Period]:
    """`history` needs to hold only what they may quote, which is no doubted decision."""
    grouped, sketches = _by_period(history, name_of), outline.sketches
    best = _keywords({name: sketch.texts for name, sketch in sketches.items()})
    return [_summary(name, sketches[name], [*_written(grouped[name])], best[name], doubted) for name in sketches]


def _by_period(history: Iterable[Change], name_of: Callable[[datetime], str]) -> dict[str, list[Change]]:
    grouped: dict[str, list[Change]] = defaultdict(list)
    for change in history:
        grouped[name_of(change.at)].append(change)
    return grouped


def _item_changes(items: Iterable[Item]) -> Iterator[Change]:
    for item in (each for each in items if each.text):
        yield Change(item.at, item.by, item.kind, item.text, item)
        if item.ended_at and item.ended_by:
            yield Change(item.ended_at, item.ended_by, item.state, item.text, item)


def _topic_changes(events: Iterable[Event]) -> Iterator[Change]:
    for event in events:
        match event.body:
            case Unmerge(into=into):
                yield Change(event.at, event.by, event.type, f"{event.topic} ← {into}")
            case Naming(into=into):
                yield Change(event.at, event.by, event.type, f"{event.topic} → {into}")
            case Staging(stage=stage):
                yield Change(event.at, event.by, event.type, stage)


def _written(group: Iterable[Change]) -> Iterator[Item]:
    return (c.item for c in group if c.item and c.kind == c.item.kind and c.item.state != "retracted")


def _summary(name: str, sketch: Sketch, written: Sequence[Item], words: list[str], doubted: Container[str]) -> Period:
    kinds, writers = Counter[str](), Counter[str]()
    for (kind, by), count in sketch.tally.items():
        kinds[kind] += count
        writers[by] += count
    standing = (item for item in written if item.kind == "decision" and item.state == "current")
    decisions = dict.fromkeys(_short(item) for item in standing if item.id not in doubted)
    return Period(
        period=name,
        by=sorted(writers, key=lambda by: (-writers[by], by))[:_WRITERS],
        counts={kind: kinds[kind] for kind in sorted(kinds) if kind != "next"},
        keywords=words,
        status=next((_short(item) for item in written if item.kind == "status"), None),
        decisions=list(decisions)[:_DECISIONS] or None,
    )


def _short(item: Item) -> str:
    return item.text if len(item.text) <= _QUOTED_CHARACTERS else item.text[: _QUOTED_CHARACTERS - 1] + "…"


def _keywords(written: Mapping[str, Sequence[str]]) -> dict[str, list[str]]:
    """The words that are frequent in a period and rare in the others."""
    spelt: dict[tuple[str, ...], str] = {}
    counts: dict[str, Counter[tuple[str, ...]]] = {name: Counter() for name in written}
    for name, texts in written.items():
        for text in texts:
            for word in query_words(text):
                stem = without_suffix(word.text)
                # What still ends in 다 is a conjugated verb, and makes a poor keyword.
                if len(stem) > 1 and not stem[0].isdigit() and not stem.endswith("다"):
                    spelt.setdefault(word.core, stem)
                    counts[name][word.core] += 1
    spread = Counter(core for period in counts.values() for core in period)

    def best(period: Counter[tuple[str, ...]]) -> list[str]:
        ranked = sorted(period, key=lambda core: -(1 + log(period[core])) * log(1 + len(counts) / spread[core]))
        return [spelt[core] for core in ranked[:_KEYWORDS]]

    return {name: best(period) for name, period in counts.items()}
