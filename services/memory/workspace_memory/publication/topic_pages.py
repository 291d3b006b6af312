"""A topic's page, its pages by month, and its open handoffs. No I/O and no clock."""

from collections.abc import Iterable, Mapping, Sequence
from zoneinfo import ZoneInfo

from workspace_memory.model.bodies import PREFERENCES, summary_id
from workspace_memory.model.event import Event
from workspace_memory.model.handoffs import Handoff, most_urgent_first
from workspace_memory.model.items import Item, true_now
from workspace_memory.model.kinds import KINDS, PASSING
from workspace_memory.model.lines import line_for, lines_in
from workspace_memory.publication import markdown
from workspace_memory.publication.cards import MonthCard, OpenHandoff, TopicCard, day_of, newest
from workspace_memory.publication.markdown import Pages, file_name, fitting, paged, text

Items = Mapping[str, Item]

SECTIONS = {kind.name: kind.heading for kind in KINDS.values() if kind.heading}
# Most topics have none of these, and their pages do not say so.
_ONLY_WHEN_FILLED = ("rule", "preference")
_SECTION_BYTES = 3000
_DECISION_BYTES = 5000
_SHOWN_CHARACTERS = 600


def topic_path(key: str) -> str:
    return f"memory/{file_name(key)}.md"


def topic_folder(key: str) -> str:
    return f"memory/{file_name(key)}/"


def month_path(key: str, month: str) -> str:
    return f"{topic_folder(key)}{month}.md"


def handoff_path(handoff_id: str) -> str:
    return f"handoffs/{handoff_id}.md"


def ids_shown(card: TopicCard, months: Mapping[str, MonthCard]) -> list[str]:
    ids = [id for kind in (*SECTIONS, "next") for id in newest(months, kind)[0]]
    return ids + [summary_id(handoff.id) for handoff in card.handoffs]


def topic_page(key: str, card: TopicCard, months: Mapping[str, MonthCard], items: Items, zone: ZoneInfo) -> Pages:
    """`items` has those of `ids_shown`."""
    lines = [f"Stage: {card.stage}. Updated {day_of(card.updated, zone)}. This is what holds now, newest first."]
    line = line_for(lines_in({kind: [items[id] for id in newest(months, kind)[0]] for kind in PASSING}), "")
    if line and line.step:
        lines += ["", f"Next step: {text(line.step.text, _SHOWN_CHARACTERS)}"]
    for kind, heading in SECTIONS.items():
        ids, total = newest(months, kind)
        if ids or (kind not in _ONLY_WHEN_FILLED and key != PREFERENCES):
            lines += ["", f"## {heading}", "", *_section(kind, [items[id] for id in ids], total, zone)]
    if card.handoffs:
        listed = (handoff_line(each, items, "../", zone) for each in most_urgent_first(card.handoffs))
        shown = fitting(listed, _SECTION_BYTES // 2)
        rest = len(card.handoffs) - len(shown)
        lines += ["", "## OPEN HANDOFFS", "", *shown]
        lines += ["", f"{rest} more are in [HANDOFFS.md](../HANDOFFS.md)."] if rest else []
    held = [month for month in sorted(months, reverse=True) if months[month].holding]
    if held:
        lines += ["", "## BY MONTH", "", *(f"- [{month}]({file_name(key)}/{month}.md)" for month in held)]
    return paged(topic_path(key), text(card.name), lines)


def month_page(key: str, month: str, written: Iterable[Item], zone: ZoneInfo) -> Pages:
    """In full, all from one month that still holds."""
    holding = true_now(written)
    lines = [f"What was written to [this topic](../{file_name(key)}.md) that month and has not been closed since."]
    for kind, heading in (SECTIONS | {"next": "NEXT STEP"}).items():
        if kind in holding:
            remark = " (the month's last)" if kind in PASSING else ""
            lines += ["", f"## {heading}{remark}", "", *(_line(item, zone) for item in holding[kind])]
    return paged(month_path(key, month), f"{key}, {month}", lines) if holding else {}


def former_name_page(former: str, key: str, card: TopicCard) -> Pages:
    """Keeps links to a renamed or merged topic working."""
    return paged(topic_path(former), former, [f"This topic is now [{text(card.name)}]({file_name(key)}.md)."])


def handoff_page(handoff: Handoff, sent: Event, zone: ZoneInfo) -> Pages:
    if handoff.state not in ("open", "claimed"):
        return {}
    facts = {
        "Topic": f"[{sent.topic}](../{topic_path(sent.topic)})",
        "From": text(handoff.sender),
        "To": text(handoff.recipient),
        "Date": day_of(handoff.at, zone),
        "Type": handoff.type,
        "Priority": handoff.priority,
        "Requires": text(", ".join(handoff.requires)),
        "Claimed by": text(handoff.claimed_by or ""),
    }
    lines = [f"- {name}: {value}" for name, value in facts.items() if value]
    lines += ["", "## SUMMARY", "", text(handoff.summary)]
    for content in filter(None, sent.lists.get("content", ())):
        lines += ["", "## CONTENT", "", *markdown.verbatim(content)]
    if actions := [f"- [ ] {text(each)}" for each in sent.lists.get("action_items", ()) if each]:
        lines += ["", "## ACTION ITEMS", "", *actions]
    return paged(handoff_path(handoff.id), f"Handoff {handoff.id}", lines)


def handoff_line(handoff: OpenHandoff, items: Items, to_root: str, zone: ZoneInfo) -> str:
    link = f"[{text(items[summary_id(handoff.id)].text, 200)}]({to_root}{handoff_path(handoff.id)})"
    claim = f", claimed by {text(handoff.claimed_by)}" if handoff.claimed_by else ""
    route = f"{text(handoff.sender)} to {text(handoff.recipient)}"
    return f"- {link} ({handoff.priority}, {route}, {day_of(handoff.at, zone)}{claim})"


def _section(kind: str, items: Sequence[Item], total: int, zone: ZoneInfo) -> list[str]:
    # A fact that was written again in a later month is shown once.
    first_at: dict[str, int] = {}
    for position, item in enumerate(items):
        first_at.setdefault(item.wording, position)
    positions = list(first_at.values())
    budget = _DECISION_BYTES if kind == "decision" else _SECTION_BYTES
    lines = fitting((_line(items[position], zone, _SHOWN_CHARACTERS) for position in positions), budget)
    rest = total - (positions[len(lines)] if len(lines) < len(positions) else len(items))
    return [*lines, "", f"{rest} more are on the pages under BY MONTH."] if rest else lines or ["None."]


def _line(item: Item, zone: ZoneInfo, limit: int = 2400) -> str:
    said = markdown.url(item.text, limit) if item.kind == "link" else text(item.text, limit)
    branch, due = f", branch {text(item.branch)}" if item.branch else "", f", due {item.due}" if item.due else ""
    return f"- {said} ({day_of(item.at, zone)}, {text(item.by)}{branch}{due}, `{item.id}`)"
