"""Recall and the inbox as text for a model. Each stored item stays on one line, so none can pose as a heading."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

Json = Mapping[str, Any]

_LISTS = {
    "rules": "Rules",
    "context": "Context",
    "status": "Status",
    "unsaved": "Work since the last save, which the status and the next step do not reflect",
    "parallel": "Other work in flight",
    "decisions": "Decisions",
    "todo": "Open work",
    "finished": "Finished since the status",
    "failed_approaches": "Failed approaches",
    "links": "Links",
    "matches": "Other matching items",
}


def one_line(text: object) -> str:
    """Line breaks, controls and characters that hide or reorder text become spaces."""
    return " ".join("".join(c if c.isprintable() else " " for c in str(text)).split())


def briefing_text(briefing: Json) -> str:
    return "\n".join(map(one_line, _briefing_lines(briefing)))


def preferences_text(reply: Json) -> str:
    lines = [item_line(item) for item in reply.get("preferences", ())]
    if more := reply.get("omitted", {}).get("preferences"):
        lines.append(f"- and {more} more")
    return "\n".join(["# The user's preferences", *lines]) if lines else ""


def item_ids(holder: Json) -> list[str]:
    """Of the items that a briefing, or a reply's preferences, show."""
    return [item["id"] for name in (*_LISTS, "preferences") for item in holder.get(name, ()) if "id" in item]


def handoff_lines(handoffs: Sequence[Json]) -> list[str]:
    return [
        one_line(
            f"- [{each['handoff_id']}] {each['priority']} {each['type']} on {each['topic']}, from {each['from']} "
            f"to {each['to']}, {each['state']}: {each['summary']}"
        )
        for each in handoffs
    ]


def item_line(item: Json) -> str:
    notes = [item[name] for name in ("by", "at", "state") if name in item]
    notes += [due_text(item)] if "due" in item else []
    notes += [f"evidence {each.get('filename') or each['id']}: {each['state']}" for each in item.get("evidence") or ()]
    notes += [f"newer version: {each['newer']['filename']}" for each in item.get("evidence") or () if each.get("newer")]
    about = f" ({', '.join(notes)})" if notes else ""
    return one_line(f"- [{item['id']}] {item['text']}{about}{doubt_about(item)}")


def due_text(item: Json) -> str:
    return f"{'overdue since' if item.get('overdue') else 'due'} {item['due']}"


def doubt_about(item: Json) -> str:
    later = item.get("later")
    return f" May be outdated by a later note ({later['at']}): {later['text']}" if later else ""


def work_text(work: Json) -> str:
    """An entry of `unsaved` or `parallel`."""
    more = work.get("omitted", {})
    parts = []
    for name in ("branch", "status", "next", "commits", "files"):
        if value := work.get(name):
            listed = ", ".join(value) if isinstance(value, list) else value
            parts.append(f"{name}: {listed}" + (f" and {more[name]} more" if name in more else ""))
    return " | ".join(parts)


def _opening_lines(briefing: Json) -> Iterator[str]:
    yield f"# {briefing.get('name') or briefing['topic']} (updated {briefing['updated']})"
    if briefing.get("branch"):
        yield f"The status and the next step are those of the branch {briefing['branch']}."
    if briefing.get("next"):
        yield f"Next: {briefing['next']}"
    if earlier := briefing.get("earlier_next"):
        yield f"The next step was: {earlier['text']}{doubt_about(earlier)}"
    if briefing.get("twins"):
        yield f"Topics that may be this one under another name: {', '.join(briefing['twins'])}"
    if briefing.get("active_agents"):
        yield f"Also working on this now: {', '.join(briefing['active_agents'])}"


def _briefing_lines(briefing: Json) -> Iterator[str]:
    yield from _opening_lines(briefing)
    for name, heading in _LISTS.items():
        if briefing.get(name):
            yield f"## {heading}"
            yield from map(_work_line if name in ("unsaved", "parallel") else item_line, briefing[name])
    if chat := briefing.get("unsaved_chat"):
        yield f"## The last exchange of a chat that was not saved ({chat['by']}, {chat['at']})"
        yield from (f"- {name.capitalize()}: {chat[name]}" for name in ("asked", "answered") if name in chat)
    if briefing.get("handoffs"):
        yield "## Open handoffs"
        yield from handoff_lines(briefing["handoffs"])
    if omitted := briefing.get("omitted"):
        yield f"Left out for space: {', '.join(f'{count} {name}' for name, count in omitted.items())}."


def _work_line(work: Json) -> str:
    return f"- {work_text(work)} ({work['by']}, {work['at']})"
