"""What pages need to know of a topic and of each of its months, so that a sync folds only the months that changed.

Cards name items by id and hold none of their text, so forgetting has nothing to erase in them. No I/O.
"""

from collections import Counter
from collections.abc import Mapping
from datetime import datetime
from typing import Self
from zoneinfo import ZoneInfo

from pydantic import BaseModel

from ai_workspace.api.memory import Stage
from workspace_memory.model.fold import TopicState
from workspace_memory.model.items import true_now
from workspace_memory.model.kinds import PASSING
from workspace_memory.model.summary import Summary

# The most items of one kind that a topic's page shows.
SHOWN = 40


def day_of(instant: datetime, zone: ZoneInfo) -> str:
    return instant.astimezone(zone).date().isoformat()


def month_of(instant: datetime, zone: ZoneInfo) -> str:
    return day_of(instant, zone)[:7]


class OpenHandoff(BaseModel):
    id: str
    at: datetime
    sender: str
    recipient: str
    priority: str
    claimed_by: str | None


class MonthCard(BaseModel):
    """By kind: what was written that month, how much of it still holds, and the newest of that."""

    written: dict[str, int]
    holding: dict[str, int]
    newest: dict[str, list[str]]
    # Which of status and next step the month had, even if they are forgotten now.
    passing: list[str]
    handoffs: list[OpenHandoff]

    @classmethod
    def of(cls, month: TopicState) -> Self:
        holding = true_now(month.items)
        waiting = (handoff for handoff in month.handoffs if handoff.state in ("open", "claimed"))
        return cls(
            written=Counter(item.kind for item in month.items if item.text and item.state != "retracted"),
            passing=sorted({item.kind for item in month.items if item.kind in PASSING and not item.gives_way}),
            holding={kind: len(items) for kind, items in holding.items()},
            newest={kind: [item.id for item in items[:SHOWN]] for kind, items in holding.items()},
            handoffs=[OpenHandoff.model_validate(handoff, from_attributes=True) for handoff in waiting],
        )


class TopicCard(BaseModel):
    """A topic's line in the index."""

    name: str
    stage: Stage
    updated: datetime
    status: str | None
    handoffs: list[OpenHandoff]

    @classmethod
    def of(cls, summary: Summary, months: Mapping[str, MonthCard]) -> Self | None:
        """None when nothing of the topic is published, or all of it is forgotten."""
        if not summary.has_text or summary.updated is None:
            return None
        return cls(
            name=summary.name,
            stage=summary.stage,
            updated=summary.updated,
            status=next(iter(newest(months, "status")[0]), None),
            handoffs=[handoff for month in sorted(months) for handoff in months[month].handoffs],
        )


def newest(months: Mapping[str, MonthCard], kind: str) -> tuple[list[str], int]:
    """The ids of the newest items of a kind that hold, and how many hold in all."""
    cards = [months[month] for month in sorted(months, reverse=True)]
    if kind in PASSING:
        cards = [card for card in cards if kind in card.passing][:1]
    ids = [id for card in cards for id in card.newest.get(kind, ())]
    return ids[:SHOWN], sum(card.holding.get(kind, 0) for card in cards)
