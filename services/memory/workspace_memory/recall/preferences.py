"""The user's preferences, which every reply has beside its results."""

from ai_workspace.api.recall import Preference, Recall
from workspace_memory import views
from workspace_memory.context import Context
from workspace_memory.model.bodies import PREFERENCES
from workspace_memory.recall.asking import Asked
from workspace_memory.recall.budget import size_of
from workspace_memory.review import store as reviewed
from workspace_memory.store import derived

_MOST_LOADED = 500
# Their part of the budget, beside a briefing and when they are all that was asked for.
_SHARE, _SHARE_WHEN_ASKED = 0.2, 0.7
# The most that a reply with one result and no entries takes.
_LEFT_FOR_THE_REST = 880


def add_to(context: Context, reply: Recall, asked: Asked) -> None:
    """The newest that fit, and a count of the rest."""
    items = derived.listed_items(context.connection, PREFERENCES, ["preference"], _MOST_LOADED)
    later = reviewed.later_notes(context.connection, items, None)
    budget, share = asked.request.budget, _SHARE_WHEN_ASKED if asked.question.is_about_preferences else _SHARE
    room = min(budget * share, budget - _LEFT_FOR_THE_REST)
    for item in items:
        entry = Preference(id=item.id, text=item.text, later=views.later(context, later.get(item.id)))
        if (size := size_of(entry) + len(",")) <= room:
            reply.preferences.append(entry)
            room -= size
    if left_out := len(items) - len(reply.preferences):
        reply.omitted = {"preferences": left_out}
