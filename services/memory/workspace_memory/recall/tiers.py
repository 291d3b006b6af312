"""A topic's history at three grains: single changes, days and months. No I/O and no model."""

from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from math import log
from typing import NamedTuple

from ai_workspace.api.recall import Period
from ai_workspace.common.text import query_words
from ai_workspace.common.text.korean import without_suffix
from workspace_memory.model.bodies import Naming, Staging, Unmerge
from workspace_memory.model.event import Event
from workspace_memory.model.items import Item

_KEYWORDS = 8
_DECISIONS = 3
_WRITERS = 5
_ITEMS_READ_FOR_KEYWORDS = 300
_QUOTED_CHARACTERS = 160


class Change(NamedTuple):
    at: datetime
    by: str
    kind: str
    text: str
    item: Item | None = None


def changes(items: Iterable[Item], events: Iterable[Event]) -> list[Change]:
    """Newest first."""
    found = [*_item_changes(items), *_topic_changes(events)]
    return sorted(found, key=lambda change: change.at)[::-1]


def periods(
    history: Sequence[Change], name_of: Callable[[datetime], str], limit: int, doubted: Container[str] = ()
) -> tuple[list[Period], int]:
    """Summaries of the newest periods, and how many periods there are. They quote no doubted decision."""
    grouped: dict[str, list[Change]] = defaultdict(list)
    for change in history:
        grouped[name_of(change.at)].append(change)
    newest = dict(list(grouped.items())[:limit])
    written = {name: [*_written(group)] for name, group in newest.items()}
    keywords = _keywords(written)
    return [_summary(name, newest[name], written[name], keywords[name], doubted) for name in newest], len(grouped)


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


def _summary(
    name: str, group: Sequence[Change], written: Sequence[Item], keywords: list[str], doubted: Container[str]
) -> Period:
    standing = (item for item in written if item.kind == "decision" and item.state == "current")
    decisions = dict.fromkeys(_short(item) for item in standing if item.id not in doubted)
    return Period(
        period=name,
        by=[by for by, _ in Counter(change.by for change in group).most_common(_WRITERS)],
        counts=Counter(change.kind for change in group if change.kind != "next"),
        keywords=keywords,
        status=next((_short(item) for item in written if item.kind == "status"), None),
        decisions=list(decisions)[:_DECISIONS] or None,
    )


def _short(item: Item) -> str:
    return item.text if len(item.text) <= _QUOTED_CHARACTERS else item.text[: _QUOTED_CHARACTERS - 1] + "…"


def _keywords(written: Mapping[str, Sequence[Item]]) -> dict[str, list[str]]:
    """The words that are frequent in a period and rare in the others."""
    spelt: dict[tuple[str, ...], str] = {}
    counts: dict[str, Counter[tuple[str, ...]]] = {name: Counter() for name in written}
    for name, items in written.items():
        for item in items[:_ITEMS_READ_FOR_KEYWORDS]:
            for word in query_words(item.text) if item.kind != "link" else ():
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
