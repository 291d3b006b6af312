"""Items as pages show them, with the state that recall would give."""

from collections.abc import Collection, Sequence

from ai_workspace.api.browse import FullItem
from ai_workspace.api.scans import Fingerprint
from workspace_memory import views
from workspace_memory.context import Context
from workspace_memory.model.items import Holding, Item, state_now
from workspace_memory.model.kinds import PASSING
from workspace_memory.model.summary import Summary
from workspace_memory.recall import loading
from workspace_memory.review.store import later_notes
from workspace_memory.store import derived as state


def newest_holding(context: Context, topic: Summary) -> Holding:
    """Each branch's status and next step."""
    return loading.present(context.connection, [topic], {})[0].holding


def in_full(
    context: Context, items: Collection[Item], documents: Sequence[Fingerprint] | None = None
) -> list[FullItem]:
    topics = state.topics_with_keys(context.connection, {item.topic for item in items})
    # Only a status or a next step ends without an event that says so.
    passing = {item.topic for item in items if item.kind in PASSING}
    holding = {key: newest_holding(context, topics[key]) for key in passing}
    later = later_notes(context.connection, items, None)
    known = {document.id: document for document in documents or ()}
    return [
        FullItem(
            id=item.id,
            topic=item.topic,
            topic_name=topics[item.topic].name,
            kind=item.kind,
            text=item.text,
            at=context.time(item.at),
            by=item.by,
            state=state_now(item, holding.get(item.topic, {})),
            ended_at=context.time(item.ended_at) if item.ended_at else None,
            ended_by=item.ended_by,
            evidence=views.evidence(item, known),
            branch=item.branch or None,
            due=item.due.isoformat() if item.due else None,
            overdue=views.is_overdue(context, item),
            later=views.later(context, later.get(item.id)),
        )
        for item in items
    ]
