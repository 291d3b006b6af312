"""The pages that span topics: the index, open handoffs, days and months. No I/O and no clock."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from zoneinfo import ZoneInfo

from ai_workspace.api.memory import TRUST
from ai_workspace.api.publication import INBOX_GUIDE
from workspace_memory.model.bodies import PREFERENCES, Claim, Move, Pin, Sending, Undo, Unpin, summary_id
from workspace_memory.model.event import Event
from workspace_memory.model.handoffs import most_urgent_first
from workspace_memory.model.kinds import KIND_IN_LIST
from workspace_memory.publication.cards import MonthCard, TopicCard, day_of
from workspace_memory.publication.markdown import Pages, paged, text
from workspace_memory.publication.topic_pages import Items, handoff_line, month_path, topic_path

_STAGES = {
    "project": "PROJECTS",
    "candidate": "PROJECT CANDIDATES",
    "topic": "TOPICS",
    "session": "SINGLE SESSIONS",
    "archive": "ARCHIVE",
}
_DIGESTED = {"status": 1, "decision": 3}
_QUOTED_CHARACTERS = 160
_GUIDE = """\
To add to memory, commit a new file to this folder, under any name. At its next sync a server turns the file into an
event and removes it. A file that stays was refused, and `ai-workspace sync` tells the owner why.

    # The topic's name

    ## DECISIONS
    - Use PostgreSQL, because the team already runs it.

    ## DONE
    - The id or the exact text of a finished TODO

The headings are RULES, CONTEXT, STATUS, DECISIONS, TODO, FAILED APPROACHES, LINKS, NEXT, DONE and REPLACES. Each takes
up to 50 items of 2,000 characters. A STATUS replaces the earlier one. REPLACES retires what no longer holds.
JSON works too:

    {"topic": "atlas", "status": ["The restore drill passed."], "done": ["41b07c2e9a6d5f03"]}

Write short summaries, with no chat transcripts, credentials or contact details."""


def day_path(day: str) -> str:
    return f"daily/{day}.md"


def digest_path(month: str) -> str:
    return f"digests/{month}.md"


def index_ids(topics: Mapping[str, TopicCard]) -> list[str]:
    ids = [card.status for card in topics.values() if card.status]
    return ids + [summary_id(handoff.id) for card in topics.values() for handoff in card.handoffs]


def index_pages(topics: Mapping[str, TopicCard], months: Sequence[str], items: Items, zone: ZoneInfo) -> Pages:
    """`items` has those of `index_ids`."""
    handoffs = most_urgent_first(handoff for card in topics.values() for handoff in card.handoffs)
    lines = [
        f"Find the topic below, then read its page. {TRUST} Dates are in {text(zone.key)}.",
        "",
        f"- [Open handoffs](HANDOFFS.md): {len(handoffs)}",
        f"- [How to add to this memory]({INBOX_GUIDE})",
    ]
    if PREFERENCES in topics:
        lines.append(f"- [The user's preferences, for every topic]({topic_path(PREFERENCES)})")
    if months:
        lines.append(f"- [The latest month's digest]({digest_path(max(months))})")
    newest_first = sorted(topics.keys() - {PREFERENCES}, key=lambda key: (-topics[key].updated.timestamp(), key))
    for stage, heading in _STAGES.items():
        if listed := [_topic_line(key, topics[key], items, zone) for key in newest_first if topics[key].stage == stage]:
            lines += ["", f"## {heading}", "", *listed]
    if months:
        lines += ["", "## DIGESTS", "", *(f"- [{each}]({digest_path(each)})" for each in sorted(months, reverse=True))]
    waiting = [handoff_line(handoff, items, "", zone) for handoff in handoffs]
    return (
        paged("INDEX.md", "Work memory", lines)
        | paged("HANDOFFS.md", "Open handoffs", waiting or ["None."])
        | paged(INBOX_GUIDE, "Inbox", _GUIDE.splitlines())
    )


def digest_ids(cards: Iterable[MonthCard]) -> list[str]:
    return [id for card in cards for kind, count in _DIGESTED.items() for id in card.newest.get(kind, [])[:count]]


def digest_page(month: str, cards: Mapping[str, MonthCard], days: Collection[str], items: Items) -> Pages:
    """`items` has those of `digest_ids`. The busiest topic comes first."""
    lines = ["Days: " + ", ".join(f"[{day[-2:]}](../{day_path(day)})" for day in sorted(days))]
    busy = {key: sum(card.written.values()) for key, card in cards.items() if card.written}
    for key in sorted(busy, key=lambda key: (-busy[key], key)):
        card = cards[key]
        counts = ", ".join(f"{kind.replace('_', ' ')} {card.written[kind]}" for kind in sorted(card.written))
        more = f" [All that still holds](../{month_path(key, month)})." if card.holding else ""
        lines += ["", f"## [{key}](../{topic_path(key)})", "", f"- Written: {counts}.{more}"]
        lines += [f"- {items[id].kind}: {text(items[id].text, _QUOTED_CHARACTERS)}" for id in digest_ids([card])]
    return paged(digest_path(month), f"Digest of {month}", lines) if days else {}


def day_page(day: str, events: Iterable[Event], closed: Items, retracted: Collection[str], zone: ZoneInfo) -> Pages:
    """`closed` has the published items that the events close, and `retracted` those of theirs that proved wrong."""
    by_topic: dict[str, list[str]] = defaultdict(list)
    for event in sorted(events, key=lambda event: event.order):
        if said := list(_said(event, closed, retracted)):
            by_topic[event.topic] += [f"- {event.at.astimezone(zone):%H:%M}, {text(event.by)}", *said]
    lines = ["What was written that day. Some of it may no longer hold: each topic's page has what does."]
    for key in sorted(by_topic):
        lines += ["", f"## [{key}](../{topic_path(key)})", "", *by_topic[key]]
    return paged(day_path(day), day, lines) if by_topic else {}


def _said(event: Event, closed: Items, retracted: Collection[str]) -> Iterator[str]:
    for slot in sorted(event.slots(), key=lambda slot: (slot.list_name, slot.position)):
        if kind := KIND_IN_LIST.get(slot.list_name):
            remark = " (retracted later)" if slot.id in retracted else ""
            yield f"  - {_spoken(kind)}{remark}: {text(slot.text)}"
    body = event.body
    match body:
        case Move() | Sending():
            verb = "claimed" if isinstance(body, Claim) else "cancelled" if body.type == "cancel" else "closed"
            ended = [(f"{verb} handoff", id) for id in body.targets]
        case Pin() | Unpin():
            ended = [(f"{body.type}ned", id) for id in body.targets]
        case Undo():
            ended = [("undid the last change to", id) for id in body.targets]
        case _:
            ended = [(state, id) for id, state in body.endings()]
    # An item that was never published, or is forgotten, is not named.
    quoted = (f"  - {verb}: {text(closed[id].text, _QUOTED_CHARACTERS)}" for verb, id in ended if id in closed)
    yield from dict.fromkeys(quoted)


def _topic_line(key: str, card: TopicCard, items: Items, zone: ZoneInfo) -> str:
    status = f": {text(items[card.status].text, _QUOTED_CHARACTERS)}" if card.status else ""
    return f"- [{text(card.name)}]({topic_path(key)}) ({day_of(card.updated, zone)}){status}"


def _spoken(kind: str) -> str:
    return kind.removesuffix("_unlisted").replace("_", " ")
