"""Joins decisions that replaced one another. No I/O."""

from collections.abc import Iterable, Mapping

from ai_workspace.common.text import analyse
from workspace_memory.model.event import Event
from workspace_memory.model.items import Item


def chains(replacing: Iterable[Event], items: Mapping[str, Item]) -> list[list[Item]]:
    """Each chain newest first, and the one that changed last first. What was forgotten is not in `items`."""
    chain_of: dict[str, list[Item]] = {}
    for event in replacing:
        written = [items[slot.id] for slot in event.slots() if slot.id in items]
        for old in (items[id] for id in _replaced_by(event) if id in items):
            chain = chain_of.setdefault(old.id, [old])
            for new in _successors(old, written):
                if (other := chain_of.get(new.id, [new])) is not chain:
                    chain += other
                    chain_of.update((item.id, chain) for item in other)
    distinct = {chain[0].id: chain for chain in chain_of.values()}.values()
    ordered = (sorted(chain, key=lambda item: item.recency, reverse=True) for chain in distinct)
    return sorted(ordered, key=lambda chain: (max(i.ended_at or i.at for i in chain), chain[0].id), reverse=True)


def _replaced_by(event: Event) -> list[str]:
    return [id for id, state in event.body.endings() if state == "replaced"]


def _successors(old: Item, written: Iterable[Item]) -> list[Item]:
    """A note does not say which of its decisions replaces which: we take those that share most words with it."""
    terms = set(analyse(old.text))
    shared = [(len(terms.intersection(analyse(item.text))), item) for item in written if item.kind == old.kind]
    most = max((count for count, _ in shared), default=0)
    return [item for count, item in shared if count == most]
