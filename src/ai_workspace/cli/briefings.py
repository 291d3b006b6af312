"""Memory's replies, for a person at a terminal."""

from ai_workspace.cli.output import console, quote, say, stored
from ai_workspace.common.briefing import due_text, work_text
from ai_workspace.common.client import Json

_HEADINGS = {
    "rules": "Rules",
    "context": "Context",
    "status": "Status",
    "unsaved": "Work since the last save",
    "parallel": "Other work in flight",
    "decisions": "Decisions",
    "todo": "TODO",
    "finished": "Finished since the status",
    "failed_approaches": "Failed approaches",
    "links": "Links",
    "matches": "Also matching",
    "handoffs": "Handoffs",
    "log": "Log",
    "days": "Days",
    "months": "Months",
}


def show_recall(reply: Json) -> None:
    if reply.get("preferences"):
        _show_list("preferences", "Preferences", reply["preferences"], reply.get("omitted", {}).get("preferences"))
        say()
    if not reply["results"]:
        quote("Nothing in memory matches." + _listed(" Topics to try: ", reply.get("suggestions")))
    for position, briefing in enumerate(reply["results"]):
        if position:
            say()
        if "excerpts" in briefing:
            say("From old chats:" if position else "Nothing in memory matches. From old chats:", "yellow")
            show_excerpts(briefing["excerpts"])
        else:
            _show_briefing(briefing)
    if reply.get("excerpts"):
        say("\nFrom old chats:", "yellow")
        show_excerpts(reply["excerpts"])
    for document in reply.get("documents", ()):
        quote(f"A document matches: {document['filename']} ({document['id']})")
    if "notice" in reply:
        say(reply["notice"], "dim")
    if more := reply.get("omitted", {}).get("results"):
        say(f"\n{more} more topics did not fit. Raise --budget.", "dim")


def show_excerpts(excerpts: list[Json]) -> None:
    for excerpt in excerpts:
        quote(
            f"{excerpt['project']}: {excerpt.get('title') or excerpt['session']}, {short_time(excerpt['at'])}",
            "bold cyan",
        )
        quote(f"{excerpt['speaker']}: {excerpt['text']}")
        for beside in excerpt["context"]:
            quote(f"  {beside['speaker']}: {beside['text']}", "dim")


def show_receipt(reply: Json) -> None:
    say(f"{'Saved to' if reply['changed'] else 'Already in'} {reply['topic']} ({reply['id']}).")
    for conflict in reply["possible_conflicts"]:
        quote(f"May conflict with, and still current: {conflict['text']} ({conflict['id']})", "yellow")
    for masked in reply.get("masked", ()):
        say(f"Masked in {masked['field']}: {masked['kind']}", "yellow")
    show_cautions(reply)


def show_cautions(reply: Json) -> None:
    for miss in reply.get("unmatched", ()):
        quote(f"Already {miss['state']}: {miss['text']}" if "state" in miss else f"No match: {miss['text']}", "yellow")
        for candidate in miss["candidates"]:
            quote(f"  Did you mean: {candidate['text']} ({candidate['id']})")
    for warning in reply["warnings"]:
        quote(warning, "yellow")


def short_time(instant: str) -> str:
    return instant[:16].replace("T", " ")


def handoff_state(handoff: Json) -> str:
    holder = f" by {handoff['claimed_by']}" if handoff["state"] == "claimed" else ""
    return f"{handoff['state']}{holder}" + (f", {handoff['age_days']} days old" if "age_days" in handoff else "")


def _show_briefing(briefing: Json) -> None:
    age = f", {briefing['age_days']} days ago" if "age_days" in briefing else ""
    about = stored(f"  {briefing['stage']}, updated {short_time(briefing['updated'])}{age}", "dim")
    console.print(stored(briefing.get("name", briefing["topic"]), "bold cyan") + about, soft_wrap=True)
    if briefing["found_by"] == "similar_name":
        say("No topic has that name. This one's is similar.", "yellow")
    if active := _listed("Writing now: ", briefing.get("active_agents")):
        quote(active, "yellow")
    if twins := _listed("May be the same topic as: ", briefing.get("twins")):
        quote(twins, "yellow")
    if "branch" in briefing:
        quote(f"Branch: {briefing['branch']}")
    if "next" in briefing:
        quote(f"Next: {briefing['next']}", "bold")
    if "earlier_next" in briefing:
        _show_list("next", "The next step was", [briefing["earlier_next"]], None)
    for name, heading in _HEADINGS.items():
        _show_list(name, heading, briefing.get(name, []), briefing.get("omitted", {}).get(name))
    if chat := briefing.get("unsaved_chat"):
        quote(f"A chat that was not saved ({chat['by']}, {short_time(chat['at'])})", "bold")
        for name in filter(chat.get, ("asked", "answered")):
            quote(f"  {name}: {chat[name]}", indent=4)


def _show_list(name: str, heading: str, entries: list[Json], left_out: int | None) -> None:
    if entries or left_out:
        say(heading + (f" ({left_out} not shown)" if left_out else ""), "bold")
    for entry in entries:
        text, remark = _line(name, entry)
        console.print(stored(f"  - {text}", indent=4) + stored(f"  {remark}", "dim", 4), soft_wrap=True)
        if later := entry.get("later"):
            quote(f"    may be outdated by: {later['text']} ({later['at']}, {later['id']})", "yellow", 4)
        for evidence in entry.get("evidence", ()):
            style = "dim" if evidence["state"] == "unchanged" else "yellow"
            quote(f"    rests on {evidence.get('filename', evidence['id'])}: {evidence['state']}", style, 4)
            if newer := evidence.get("newer"):
                quote(f"    there is a newer version: {newer['filename']}", "yellow", 4)


def _line(section: str, entry: Json) -> tuple[str, str]:
    if section == "handoffs":
        return entry["summary"], f"{entry['from']} → {entry['to']}, {handoff_state(entry)}, {entry['handoff_id']}"
    if section == "log":
        since = f" (since {entry['state']})" if "state" in entry else ""
        return f"{short_time(entry['at'])} {entry['kind']}: {entry['text']}{since}", entry["by"]
    if section in ("days", "months"):
        said = "".join(f"\n{text}" for text in (entry.get("status"), *entry.get("decisions", ())) if text)
        counts = ", ".join(f"{count} {kind}" for kind, count in entry["counts"].items())
        return f"{entry['period']}: {', '.join(entry['keywords'])} ({counts}){said}", ""
    if section in ("unsaved", "parallel"):
        return work_text(entry), f"{entry['by']}, {short_time(entry['at'])}"
    label = f"[{entry['state']} {entry['kind']}] " if section == "matches" else ""
    due = f" ({due_text(entry)})" if "due" in entry else ""
    return label + entry["text"] + due, ", ".join(entry[name] for name in ("by", "at", "id") if name in entry)


def _listed(lead: str, names: list[str] | None) -> str:
    return lead + ", ".join(names) if names else ""
