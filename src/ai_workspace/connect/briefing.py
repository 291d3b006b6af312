"""Recall and the inbox as text for a model. Each stored item stays on one line, so none can pose as a heading."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

Json = Mapping[str, Any]

_LISTS = {
    "context": "Context",
    "status": "Status",
    "decisions": "Decisions",
    "todo": "Open work",
    "failed_approaches": "Failed approaches",
    "links": "Links",
    "matches": "Other matching items",
}


def one_line(text: object) -> str:
    return " ".join("".join(c if c.isprintable() else " " for c in str(text)).split())


def briefing_text(briefing: Json) -> str:
    return "\n".join(_briefing_lines(briefing))


def handoff_lines(handoffs: Sequence[Json]) -> list[str]:
    return [
        f"- [{each['handoff_id']}] {each['priority']} {each['type']} on {each['topic']}, from {each['from']} "
        f"to {each['to']}, {each['state']}: {one_line(each['summary'])}"
        for each in handoffs
    ]


def _briefing_lines(briefing: Json) -> Iterator[str]:
    yield f"# {one_line(briefing.get('name') or briefing['topic'])} (updated {briefing['updated']})"
    if briefing.get("next"):
        yield f"Next: {one_line(briefing['next'])}"
    if briefing.get("active_agents"):
        yield f"Also working on this now: {', '.join(briefing['active_agents'])}"
    for name, heading in _LISTS.items():
        if briefing.get(name):
            yield f"## {heading}"
            yield from map(_item_line, briefing[name])
    if briefing.get("handoffs"):
        yield "## Open handoffs"
        yield from handoff_lines(briefing["handoffs"])
    if omitted := briefing.get("omitted"):
        yield f"Left out for space: {', '.join(f'{count} {name}' for name, count in omitted.items())}."


def _item_line(item: Json) -> str:
    notes = [item["by"], item["at"], *([item["state"]] if "state" in item else [])]
    notes += [
        f"evidence {one_line(each.get('filename') or each['id'])}: {each['state']}"
        for each in item.get("evidence") or ()
    ]
    return f"- [{item['id']}] {one_line(item['text'])} ({', '.join(notes)})"
