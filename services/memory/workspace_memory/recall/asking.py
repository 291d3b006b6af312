"""What a recall asks for, from its inputs and the wording of its query together."""

from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta

from ai_workspace.api.errors import InvalidRequest
from ai_workspace.api.recall import RecallRequest
from workspace_memory.context import Context
from workspace_memory.recall import tiers
from workspace_memory.recall.question import Question, read_question

# Bytes, with a text of a few letters.
_SMALLEST_ENTRY = 72
# Beside an answer, each list gets an entry for so many bytes of the budget.
_BYTES_FOR_AN_ENTRY_BESIDE = 1500
INSTANT = timedelta(microseconds=1)


@dataclass(frozen=True)
class Asked:
    request: RecallRequest
    question: Question
    since: datetime | None
    until: datetime | None
    # The lists that it is about. With `only_those`, the others are no part of the reply.
    lists: list[str]
    only_those: bool
    due_before: date | None

    @property
    def as_of(self) -> datetime | None:
        return self.until if self.request.as_of else None

    @property
    def most(self) -> int:
        """The entries of one list that the budget could hold."""
        return self.request.budget // _SMALLEST_ENTRY

    @property
    def most_beside_an_answer(self) -> int:
        return self.request.budget // _BYTES_FOR_AN_ENTRY_BESIDE

    @property
    def grain(self) -> tiers.Grain:
        return tiers.MONTH if self.request.depth == "digest" else tiers.DAY

    @property
    def most_periods(self) -> int:
        return self.request.budget // self.grain.bytes_for_one + 1

    def is_in_time(self, at: datetime) -> bool:
        return (self.since is None or at > self.since) and (self.until is None or at <= self.until)


def as_given(context: Context, request: RecallRequest) -> Asked:
    since, until = context.instant(request.since), context.instant(request.as_of, end_of_day=True)
    if since and until and since >= until:
        raise InvalidRequest("Make since earlier than as_of.", field="since")
    question = read_question(request.query)
    due_before = date.fromisoformat(request.due_before) if request.due_before else None
    kind = "todo" if due_before else request.kind
    lists: list[str] = [kind] if kind else question.lists
    return Asked(request, question, since, until, lists, bool(kind), due_before)


def as_worded(context: Context, asked: Asked, *, names_a_topic: bool) -> Asked:
    """Takes in the question's own words for a deadline or a time, once no item was found to answer it."""
    question, today = asked.question, context.local(context.now).date()
    days = question.period(today) if question.period else None
    if question.due and not asked.only_those and asked.request.depth == "brief":
        last = today - timedelta(days=1) if question.due == "overdue" else days.last if days else date.max
        return replace(asked, lists=["todo"], only_those=True, due_before=last)
    asked = replace(asked, only_those=asked.only_those or (bool(asked.lists) and not names_a_topic))
    if not days or asked.since or asked.until or asked.due_before:
        return asked
    # "오늘 할 일" asks for all that is open, and "atlas today" or "what I did on atlas 예전에" for the whole briefing.
    is_ahead = days.last >= today and (asked.lists == ["todo"] or names_a_topic or (days.first or today) > today)
    if is_ahead or (names_a_topic and days.first is None):
        return asked
    zone = context.local(context.now).tzinfo
    since = datetime.combine(days.first, time.min, zone) - INSTANT if days.first else None
    return replace(asked, since=since, until=datetime.combine(days.last, time.max, zone))
