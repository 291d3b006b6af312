"""Memory's replies, for a person at a terminal."""

from ai_workspace.cli.output import console, plain, say
from ai_workspace.common.client import Json

_HEADINGS = {
    "context": "Context",
    "status": "Status",
    "decisions": "Decisions",
    "todo": "TODO",
    "failed_approaches": "Failed approaches",
    "links": "Links",
    "matches": "Also matching",
    "handoffs": "Handoffs",
    "log": "Log",
    "days": "Days",
    "months": "Months",
}


def show_recall(reply: Json) -> None:
    if not reply["results"]:
        say("Nothing in memory matches." + _listed(" Topics to try: ", reply.get("suggestions")))
    for position, briefing in enumerate(reply["results"]):
        if position:
            say()
        if "excerpts" in briefing:
            say("Nothing in memory matches. From old chats:", "yellow")
            show_excerpts(briefing["excerpts"])
        else:
            _show_briefing(briefing)
    if more := reply.get("omitted", {}).get("results"):
        say(f"\n{more} more topics did not fit. Raise --budget.", "dim")


def show_excerpts(excerpts: list[Json]) -> None:
    for excerpt in excerpts:
        say(
            f"{excerpt['project']}: {excerpt.get('title') or excerpt['session']}, {short_time(excerpt['at'])}",
            "bold cyan",
        )
        say(f"{excerpt['speaker']}: {excerpt['text']}")
        for beside in excerpt["context"]:
            say(f"  {beside['speaker']}: {beside['text']}", "dim")


def show_receipt(reply: Json) -> None:
    say(f"{'Saved to' if reply['changed'] else 'Already in'} {reply['topic']} ({reply['id']}).")
    for conflict in reply["possible_conflicts"]:
        say(f"May conflict with, and still current: {conflict['text']} ({conflict['id']})", "yellow")
    show_cautions(reply)


def show_cautions(reply: Json) -> None:
    for miss in reply.get("unmatched", ()):
        say(f"Already {miss['state']}: {miss['text']}" if "state" in miss else f"No match: {miss['text']}", "yellow")
        for candidate in miss["candidates"]:
            say(f"  Did you mean: {candidate['text']} ({candidate['id']})")
    for warning in reply["warnings"]:
        say(warning, "yellow")


def short_time(instant: str) -> str:
    return instant[:16].replace("T", " ")


def handoff_state(handoff: Json) -> str:
    holder = f" by {handoff['claimed_by']}" if handoff["state"] == "claimed" else ""
    return f"{handoff['state']}{holder}" + (f", {handoff['age_days']} days old" if "age_days" in handoff else "")


def _show_briefing(briefing: Json) -> None:
    age = f", {briefing['age_days']} days ago" if "age_days" in briefing else ""
    about = f"  {briefing['stage']}, updated {short_time(briefing['updated'])}{age}"
    console.print(plain(briefing.get("name", briefing["topic"]), "bold cyan") + plain(about, "dim"), soft_wrap=True)
    if active := _listed("Writing now: ", briefing.get("active_agents")):
        say(active, "yellow")
    if "next" in briefing:
        say(f"Next: {briefing['next']}", "bold")
    for name, heading in _HEADINGS.items():
        left_out = briefing["omitted"].get(name)
        if name in briefing or left_out:
            say(heading + (f" ({left_out} not shown)" if left_out else ""), "bold")
        for entry in briefing.get(name, ()):
            text, remark = _line(name, entry)
            console.print(plain("  - ") + plain(text) + plain(f"  {remark}", "dim"), soft_wrap=True)
            for evidence in entry.get("evidence", ()):
                style = "dim" if evidence["state"] == "unchanged" else "yellow"
                say(f"    rests on {evidence.get('filename', evidence['id'])}: {evidence['state']}", style)


def _line(section: str, entry: Json) -> tuple[str, str]:
    if section == "handoffs":
        return entry["summary"], f"{entry['from']} → {entry['to']}, {handoff_state(entry)}, {entry['handoff_id']}"
    if section == "log":
        since = f" (since {entry['state']})" if "state" in entry else ""
        return f"{short_time(entry['at'])} {entry['kind']}: {entry['text']}{since}", entry["by"]
    if section in ("days", "months"):
        said = "".join(f"\n      {text}" for text in (entry.get("status"), *entry.get("decisions", ())) if text)
        counts = ", ".join(f"{count} {kind}" for kind, count in entry["counts"].items())
        return f"{entry['period']}: {', '.join(entry['keywords'])} ({counts}){said}", ""
    label = f"[{entry['state']} {entry['kind']}] " if section == "matches" else ""
    return label + entry["text"], f"{entry['by']}, {entry['at']}, {entry['id']}"


def _listed(lead: str, names: list[str] | None) -> str:
    return lead + ", ".join(names) if names else ""
