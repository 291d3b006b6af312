"""Lays out the activity chart: a bar a day, stacked by agent. No I/O."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from ai_workspace.api.browse import Day

# The stylesheet has one more colour, for all the others together.
_NAMED_AGENTS = 5


@dataclass(frozen=True)
class Segment:
    series: int
    # None stands for the other agents.
    agent: str | None
    count: int
    # Counted from the bottom of the bar.
    top: int


@dataclass(frozen=True)
class Chart:
    bars: dict[str, list[Segment]]
    legend: list[Segment]
    peak: int


def chart(days: Sequence[Day]) -> Chart:
    totals = sum((Counter(day.writes) for day in days), Counter[str]())
    named = sorted(totals, key=lambda agent: (-totals[agent], agent))[:_NAMED_AGENTS]
    bars = {day.day.isoformat(): _stacked(day.writes, named) for day in days}
    return Chart(bars, _stacked(totals, named), peak=max((bar[-1].top for bar in bars.values() if bar), default=0))


def _stacked(counts: dict[str, int], named: list[str]) -> list[Segment]:
    others = sum(count for agent, count in counts.items() if agent not in named)
    shares: list[tuple[str | None, int]] = [*((agent, counts.get(agent, 0)) for agent in named), (None, others)]
    segments, top = [], 0
    for series, (agent, count) in enumerate(shares):
        if count:
            top += count
            segments.append(Segment(series, agent, count, top))
    return segments
