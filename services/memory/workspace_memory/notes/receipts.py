"""Tells a writer what its note may have outdated, in words that lead to one more call."""

from contextlib import suppress
from itertools import chain

import psycopg

from ai_workspace.api.notes import ItemRef, Receipt
from ai_workspace.api.recall import Parallel
from workspace_memory.context import Context, Memory
from workspace_memory.model.bodies import PREFERENCES
from workspace_memory.model.event import Event
from workspace_memory.model.items import Item, items_of
from workspace_memory.model.kinds import KINDS
from workspace_memory.notes.writing import Outcome
from workspace_memory.review.service import Findings, review, review_items
from workspace_memory.views import parallel_work

_SETTLE_ITEMS = (
    "Saved. Nothing under {lists} was closed, and the next reader may take it for current. Call workspace_remember "
    "once more with those ids: in done if finished, in replaces if no longer true, in keep if still true."
)
_SETTLE_TWINS = (
    "This topic is new, and may be one under twins by another name. If so, merge it with workspace_revise. "
    "If not, send that name in keep."
)
_OVERWROTE = (
    "You had not recalled the status under parallel, so briefings show it beside yours for a day. "
    "Call workspace_recall, and then write one status that covers both. Or give your own work a branch."
)


def receipt_for(memory: Memory, outcome: Outcome) -> Receipt:
    findings, parallel = [Findings()], list[Parallel]()
    # The note is committed, and its writer must hear so even if Postgres goes away now.
    with suppress(psycopg.OperationalError), memory.at_once() as context:
        parallel = parallel_work(context, outcome.overwritten)
        findings = [_review(context, event, outcome) for event in outcome.events]
    if not all(each.is_final for each in findings):
        memory.review_wanted.set()
    hints = [hint for each in findings for hint in each.hints]
    offered = {hint.claim.text: hint.items for hint in hints if KINDS[hint.claim.kind].life == "report"}
    for miss in outcome.misses:
        miss.candidates = [_reference(item) for item in offered.get(miss.text, ())]
    doubted = {item.id: item for hint in hints if KINDS[hint.claim.kind].life != "report" for item in hint.items}
    for item in chain(*offered.values()):
        doubted.pop(item.id, None)
    twins = [twin for each in findings for twin in each.twins]
    unsettled = {"unmatched[].candidates": any(offered.values()), "possible_conflicts": bool(doubted)}
    lists = " or ".join(name for name, has_any in unsettled.items() if has_any)
    advice = [_SETTLE_ITEMS.format(lists=lists) if lists else "", _SETTLE_TWINS if twins else ""]
    return Receipt(
        id=outcome.events[0].id,
        changed=outcome.changed,
        topic=outcome.topic,
        new_topic=any(each.starts_a_topic for each in findings) or None,
        settle=" ".join(filter(None, advice)) or None,
        unmatched=outcome.misses,
        possible_conflicts=[*map(_reference, doubted.values())],
        twins=twins,
        parallel=parallel,
        warnings=[*outcome.warnings, *([_OVERWROTE] if parallel else [])],
    )


def _review(context: Context, event: Event, outcome: Outcome) -> Findings:
    if outcome.summary and event.topic != PREFERENCES:
        return review_items(context, event, outcome.summary, items_of(event, outcome.topic, {}))
    return review(context, event)


def _reference(item: Item) -> ItemRef:
    return ItemRef(id=item.id, text=item.text, kind=item.kind)
