"""What the owner starts the day with, across topics."""

from collections import defaultdict
from datetime import date, datetime, timedelta

from psycopg.rows import DictRow

from ai_workspace.api.browse import AgentsWork, Deed, Items, PageRequest, Today, TopicWork
from ai_workspace.api.memory import CLOCK_ALLOWANCE
from ai_workspace.api.tokens import OWNER
from workspace_memory.browse import review, store, threads
from workspace_memory.browse.paging import past
from workspace_memory.browse.view import in_full
from workspace_memory.context import Context
from workspace_memory.handoffs.view import state_of
from workspace_memory.model.handoffs import Handoff, most_urgent_first
from workspace_memory.store import derived
from workspace_memory.unsaved.service import still_unsaved

_DAY, _WEEK = timedelta(days=1), timedelta(days=7)
_MANY, _FEW = PageRequest(limit=10), PageRequest(limit=3)
_UNSAVED, _AGENTS, _TOPICS_OF_AN_AGENT = 5, 8, 3


def today(context: Context, since: datetime) -> Today:
    day = context.local(context.now).date()
    waiting = most_urgent_first(store.handoffs(context.connection, None))
    questions = [each for each in waiting if each.recipient.casefold() == OWNER]
    stuck = _stuck(context, [each for each in waiting if each.recipient.casefold() != OWNER])
    unsaved, work = still_unsaved(context), _work_by_agent(context, since)
    return Today(
        day=day,
        overdue=deadlines(context, _MANY, last=day - _DAY, latest_first=True),
        upcoming=deadlines(context, _MANY, first=day, last=day + _WEEK),
        questions=threads.lines(context, questions, _MANY),
        stuck=threads.lines(context, stuck, _FEW),
        unsaved=unsaved[:_UNSAVED],
        more_unsaved=len(unsaved[_UNSAVED:]),
        agents=[_agents_work(context, agent, rows) for agent, rows in work[:_AGENTS]],
        more_agents=len(work[_AGENTS:]),
        to_review=review.count(context),
    )


def deadlines(
    context: Context, request: PageRequest, first: date = date.min, last: date = date.max, *, latest_first: bool = False
) -> Items:
    page, total = store.due_page(context.connection, first, last, request.offset, request.limit, latest_first)
    return Items(results=in_full(context, page), omitted=past(request, total), evidence_ids=[])


def _stuck(context: Context, handoffs: list[Handoff]) -> list[Handoff]:
    """Agents pass most work on by themselves. The owner hears of what blocks, or has waited for a day."""
    topics = derived.topics_with_keys(context.connection, {each.topic for each in handoffs})
    return [
        each
        for each in handoffs
        if each.priority == "BLOCKING"
        or (context.now - each.at >= _DAY and state_of(context, each, topics[each.topic]) == "open")
    ]


def _work_by_agent(context: Context, since: datetime) -> list[tuple[str, list[DictRow]]]:
    """The latest first, among agents and among each one's topics."""
    by_agent = defaultdict(list)
    for row in store.work_between(context.connection, since, context.now + CLOCK_ALLOWANCE):
        by_agent[row["by"]].append(row)
    return list(by_agent.items())


def _agents_work(context: Context, agent: str, rows: list[DictRow]) -> AgentsWork:
    shown = rows[:_TOPICS_OF_AN_AGENT]
    names = derived.topics_with_keys(context.connection, [row["topic"] for row in shown])
    topics = [
        TopicWork(
            topic=row["topic"],
            topic_name=names[row["topic"]].name,
            deeds=[Deed(kind=kind, text=text) for kind, text in zip(row["kinds"], row["texts"], strict=True)],
            omitted=row["count"] - len(row["kinds"]),
        )
        for row in shown
    ]
    return AgentsWork(agent=agent, at=context.time(rows[0]["at"]), topics=topics, omitted=len(rows) - len(shown))
