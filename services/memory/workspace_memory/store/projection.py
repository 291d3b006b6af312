"""Keeps the derived tables equal to a fold of the ledger."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from ai_workspace.common.server.database import Connection, one
from ai_workspace.common.text import ANALYSER_VERSION
from workspace_memory.model.bodies import Naming, summary_id
from workspace_memory.model.erasure import erased
from workspace_memory.model.event import Event
from workspace_memory.model.fold import by_target, fold_names, fold_topic
from workspace_memory.model.handoffs import fold_handoff
from workspace_memory.model.items import Item, items_of, true_now
from workspace_memory.model.kinds import LASTING
from workspace_memory.model.summary import Summary
from workspace_memory.store import derived, events, rows, summaries

# Raise the first part when a fold would give another result for the same events.
DERIVED_VERSION = f"2.{ANALYSER_VERSION}"
_BATCH = 2000

Touching = Mapping[str, list[Event]]


def add(connection: Connection, event: Event, touching: Touching, topic: Summary | None = None) -> None:
    """Takes in one event at a cost that does not grow with the history. `touching` covers its items and targets."""
    topic = topic or derived.topic_keyed(connection, event.topic)
    is_new = topic is None
    topic = topic or Summary(key=event.topic)
    spellings = topic.spellings
    topic.add(event)
    if is_new or topic.spellings != spellings:
        rows.save_names(connection, topic, [topic.key])
    _add_items(connection, topic, list(items_of(event, topic.key, touching)))
    rows.save_handoff(connection, fold_handoff(event, topic.key, touching.get(summary_id(event.id), ())))
    rows.relist(connection, _change_targets(connection, event, touching))


def erase(connection: Connection, tombstone: Event, touching: Touching) -> None:
    """Takes in a tombstone, at a cost that grows with what it names and not with the topic."""
    holders = events.with_ids(connection, derived.topics_of_items(connection, tombstone.targets))
    by_topic: dict[str, dict[str, Event]] = defaultdict(dict)
    for event in (*holders, *events.with_other_text(connection, tombstone.targets)):
        by_topic[event.topic][event.id] = event
    for key, written in by_topic.items():
        _erase_in(connection, key, list(written.values()), tombstone)
    add(connection, tombstone, touching)


def join(connection: Connection, event: Event) -> None:
    """Takes in a rename or a merge. The larger topic's items stay on their shelf, and the smaller one's move there."""
    assert isinstance(event.body, Naming)
    naming = events.naming(connection)
    today = fold_names(naming)
    key = today.get(event.topic)
    parts = rows.largest_first(connection, event.keys)
    if key is None or key != today.get(event.body.into):
        # An unmerge took it back before it came.
        add(connection, event, {})
        return
    if not parts:
        refold(connection, event.keys)
        return
    keys = {each for each, topic in today.items() if topic == key}
    larger, *smaller = parts
    moving_keys = [each for topic in smaller for each in events.keys_of(connection, topic.key)]
    moving = [each for each in events.under_keys(connection, moving_keys) if each.id != event.id]
    touching = events.touching(connection, [id for each in moving for id in each.item_ids()])
    state = fold_topic(key, moving, touching)
    topic = summaries.rekeyed(connection, larger, key, [*moving, *(each for each in naming if each.topic in keys)])
    rows.delete_topics(connection, moving_keys)
    rows.rekey(connection, larger.key, key)
    rows.save_names(connection, topic, keys)
    for start in range(0, len(state.items) or 1, _BATCH):
        _add_items(connection, topic, state.items[start : start + _BATCH])
    for handoff in state.handoffs:
        rows.save_handoff(connection, handoff)


def refold(connection: Connection, keys: Collection[str]) -> None:
    """Derives anew the topics that have or had these keys."""
    today = fold_names(events.naming(connection))
    keys = {*keys, *rows.keys_filed_with(connection, keys)}
    groups = defaultdict(set)
    for key in (*keys, *today):
        groups[today.get(key, key)].add(key)
    topics = {today.get(key, key) for key in keys}
    # All go first, since an unmerge moves rows from one to another.
    shelves = rows.delete_topics(connection, [key for topic in topics for key in groups[topic]])
    for topic in topics:
        _fold_into_tables(connection, topic, groups[topic], min(shelves & groups[topic], default=topic))


def refold_if_outdated(connection: Connection) -> None:
    if one(connection.execute("SELECT version FROM derived_version"))["version"] != DERIVED_VERSION:
        connection.execute("TRUNCATE topics, names, spellings, items, postings, handoffs")
        refold(connection, [row["topic"] for row in connection.execute("SELECT DISTINCT topic FROM events")])
        connection.execute("UPDATE derived_version SET version = %s", [DERIVED_VERSION])


def _add_items(connection: Connection, topic: Summary, items: Sequence[Item]) -> None:
    """Also stores the summary."""
    indexed_before = rows.firsts(connection, topic.key, items, indexed=True)
    indexed = _first_of_each_wording([*indexed_before, *items])
    rows.unindex(connection, [item for item in indexed_before if item.id not in indexed])
    lasting = [item for item in items if item.kind in LASTING and item.state == "current"]
    rows.save(connection, topic, items, listed={item.id for item in lasting}, indexed=indexed)
    if indexed_before or len({item.wording for item in lasting}) < len(lasting):
        rows.relist(connection, lasting)


def _erase_in(connection: Connection, key: str, before: Sequence[Event], tombstone: Event) -> None:
    topic = derived.topic_keyed(connection, key)
    assert topic
    after = [erased(event, [tombstone]) for event in before]
    touching = by_target(events.touching(connection, [id for event in before for id in event.item_ids()]))
    for old, new in zip(before, after, strict=True):
        if old != new:
            events.overwrite_body(connection, new)
        if old.type == "handoff":
            rows.delete_handoff(connection, old.id)
            rows.save_handoff(connection, fold_handoff(new, topic.key, touching.get(summary_id(new.id), ())))
    had, has = ([item for event in each for item in items_of(event, topic.key, touching)] for each in (before, after))
    gone = _missing_from(has, had)
    rows.remove(connection, gone)
    # Where the item with a wording's postings has gone, the next one is stored again, and gets them.
    heirs = rows.firsts(connection, topic.key, gone, indexed=False)
    rows.remove(connection, heirs)
    summary = summaries.after_erasure(connection, topic, before, after)
    if summary.spellings != topic.spellings:
        rows.delete_spellings(connection, topic.key)
        rows.save_names(connection, summary, [])
    come = [*_missing_from(had, has), *heirs]
    _add_items(connection, summary, come)
    rows.relist(connection, [*gone, *come])


def _missing_from(others: Sequence[Item], items: Sequence[Item]) -> list[Item]:
    by_id = {item.id: item for item in others}
    return [item for item in items if by_id.get(item.id) != item]


def _change_targets(connection: Connection, event: Event, touching: Touching) -> list[Item]:
    topics, targets, changed = derived.topics_of_items(connection, event.targets), set(event.targets), []
    for written in events.with_ids(connection, topics) if topics else ():
        topic = topics[written.id]
        changed += [item for item in items_of(written, topic, touching) if item.id in targets]
        if (summary := summary_id(written.id)) in targets:
            rows.save_handoff(connection, fold_handoff(written, topic, touching[summary]))
    rows.update(connection, changed)
    return changed


def _fold_into_tables(connection: Connection, key: str, keys: Collection[str], shelf: str) -> None:
    own = events.under_keys(connection, keys)
    if not own:
        return
    touching = events.touching(connection, [id for event in own for id in event.item_ids()])
    _erase_in_ledger(connection, own, touching)
    state = fold_topic(key, own, touching)
    rows.save_names(connection, state.summary, keys)
    holding = true_now(state.items)
    listed = {item.id for kind in LASTING for item in holding.get(kind, ())}
    indexed = _first_of_each_wording(state.items)
    for start in range(0, len(state.items) or 1, _BATCH):
        batch = state.items[start : start + _BATCH]
        rows.save(connection, state.summary, batch, listed=listed, indexed=indexed, shelf=shelf)
    for handoff in state.handoffs:
        rows.save_handoff(connection, handoff)


def _erase_in_ledger(connection: Connection, own: Sequence[Event], touching: Sequence[Event]) -> None:
    tombstones = by_target(event for event in touching if event.type == "forget")
    for event in own if tombstones else ():
        blanked = erased(event, (tombstone for slot in event.slots() for tombstone in tombstones.get(slot.id, ())))
        if blanked != event:
            events.overwrite_body(connection, blanked)


def _first_of_each_wording(items: Sequence[Item]) -> set[str]:
    """Only these have postings, so that a line that is restated every day crowds out no other answer."""
    newest_first = sorted(items, key=lambda item: (item.at, item.id), reverse=True)
    return set({item.wording: item.id for item in newest_first}.values())
