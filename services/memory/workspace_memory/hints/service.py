from ai_workspace.api.checkouts import Hint, HintsRequest
from ai_workspace.api.memory import Actor
from ai_workspace.api.recall import Later
from workspace_memory.context import Context
from workspace_memory.hints import relevance
from workspace_memory.meaning.store import nearest_items
from workspace_memory.review.store import later_notes
from workspace_memory.store import derived

_KINDS = ("rule", "failed_approach", "decision", "todo", "context")
_NEWEST_OF_A_KIND = 300
_NEAREST = 10
_MOST = 4
# Of a prompt, the model is given only so much, which keeps it quick.
_EMBEDDED_CHARACTERS = 300


def hints(context: Context, actor: Actor, request: HintsRequest) -> list[Hint]:
    connection = context.connection
    topic = derived.topic_named(connection, request.topic)
    if not topic or not (words := relevance.telling_words(request.prompt, topic.key)):
        return []
    vector = context.meaning.of_query(request.prompt[:_EMBEDDED_CHARACTERS])
    near = (
        nearest_items(connection, vector, _NEAREST, topic=topic.key, kinds=_KINDS, listed_only=True) if vector else []
    )
    newest = derived.listed_items(connection, topic.key, _KINDS, _NEWEST_OF_A_KIND)
    items = {item.id: item for item in (*newest, *derived.items_with_ids(connection, [each.id for each in near]))}
    texts = {id: item.text for id, item in items.items()}
    started = context.instant(request.started)
    own = (id for id, item in items.items() if started and item.by == actor.name and item.at > started)
    cosines = {each.id: each.cosine for each in near}
    ranked = relevance.bearing(request.prompt, words, texts, cosines, known={*request.given, *own})
    shown = [items[id] for id in ranked[:_MOST]]
    doubts = {
        id: Later(id=note.id, text=note.text, at=context.day(note.at))
        for id, note in later_notes(connection, shown, None).items()
    }
    return [
        Hint(id=item.id, kind=item.kind, text=item.text, at=context.day(item.at), later=doubts.get(item.id))
        for item in shown
    ]
