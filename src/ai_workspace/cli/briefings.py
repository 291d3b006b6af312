"""Memory's replies, for a person at a terminal."""

from collections.abc import Sequence

from ai_workspace.api.handoffs import HandoffView
from ai_workspace.api.history import Excerpt
from ai_workspace.api.notes import Miss, Receipt
from ai_workspace.api.recall import Briefing, Change, Item, Match, Parallel, Period, Preference, Recall, Unsaved
from ai_workspace.cli.output import console, quote, say, stored
from ai_workspace.common.briefing import due_text, work_text

_Entry = Item | Preference | HandoffView | Change | Period | Unsaved | Parallel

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


def show_recall(reply: Recall) -> None:
    omitted = reply.omitted or {}
    if reply.preferences:
        _show_list("Preferences", reply.preferences, omitted.get("preferences"))
        say()
    if not reply.results:
        topics = f" Topics to try: {', '.join(reply.suggestions)}" if reply.suggestions else ""
        quote(f"Nothing in memory matches.{topics}")
    for position, briefing in enumerate(reply.results):
        if position:
            say()
        if briefing.excerpts:
            say("From old chats:" if position else "Nothing in memory matches. From old chats:", "yellow")
            show_excerpts(briefing.excerpts)
        else:
            _show_briefing(briefing)
    if reply.excerpts:
        say("\nFrom old chats:", "yellow")
        show_excerpts(reply.excerpts)
    for document in reply.documents:
        quote(f"A document matches: {document.filename} ({document.id})")
    if reply.notice:
        say(reply.notice, "dim")
    if more := omitted.get("results"):
        say(f"\n{more} more topics did not fit. Raise --budget.", "dim")


def show_excerpts(excerpts: list[Excerpt]) -> None:
    for excerpt in excerpts:
        quote(f"{excerpt.project}: {excerpt.title or excerpt.session}, {short_time(excerpt.at)}", "bold cyan")
        quote(f"{excerpt.speaker}: {excerpt.text}")
        for beside in excerpt.context:
            quote(f"  {beside.speaker}: {beside.text}", "dim")


def show_receipt(reply: Receipt) -> None:
    say(f"{'Saved to' if reply.changed else 'Already in'} {reply.topic} ({reply.id}).")
    for conflict in reply.possible_conflicts:
        quote(f"May conflict with, and still current: {conflict.text} ({conflict.id})", "yellow")
    for masked in reply.masked:
        say(f"Masked in {masked.field}: {masked.kind}", "yellow")
    show_cautions(reply.warnings, reply.unmatched)


def show_cautions(warnings: list[str], unmatched: Sequence[Miss] = ()) -> None:
    for miss in unmatched:
        quote(f"Already {miss.state}: {miss.text}" if miss.state else f"No match: {miss.text}", "yellow")
        for candidate in miss.candidates:
            quote(f"  Did you mean: {candidate.text} ({candidate.id})")
    for warning in warnings:
        quote(warning, "yellow")


def short_time(instant: str) -> str:
    return instant[:16].replace("T", " ")


def handoff_state(handoff: HandoffView) -> str:
    holder = f" by {handoff.claimed_by}" if handoff.state == "claimed" else ""
    return f"{handoff.state}{holder}" + (f", {handoff.age_days} days old" if handoff.age_days else "")


def _show_briefing(briefing: Briefing) -> None:
    age = f", {briefing.age_days} days ago" if briefing.age_days else ""
    about = stored(f"  {briefing.stage}, updated {short_time(briefing.updated)}{age}", "dim")
    console.print(stored(briefing.name or briefing.topic, "bold cyan") + about, soft_wrap=True)
    if briefing.found_by == "similar_name":
        say("No topic has that name. This one's is similar.", "yellow")
    for lead, names in (("Writing now", briefing.active_agents), ("May be the same topic as", briefing.twins)):
        if names:
            quote(f"{lead}: {', '.join(names)}", "yellow")
    if briefing.branch:
        quote(f"Branch: {briefing.branch}")
    if briefing.next:
        quote(f"Next: {briefing.next}", "bold")
    if briefing.earlier_next:
        _show_list("The next step was", [briefing.earlier_next], None)
    for name, heading in _HEADINGS.items():
        _show_list(heading, getattr(briefing, name), briefing.omitted.get(name))
    if chat := briefing.unsaved_chat:
        quote(f"A chat that was not saved ({chat.by}, {short_time(chat.at)})", "bold")
        for name, said in chat.model_dump(include={"asked", "answered"}, exclude_none=True).items():
            quote(f"  {name}: {said}", indent=4)


def _show_list(heading: str, entries: Sequence[_Entry], left_out: int | None) -> None:
    if entries or left_out:
        say(heading + (f" ({left_out} not shown)" if left_out else ""), "bold")
    for entry in entries:
        text, remark = _line(entry)
        console.print(stored(f"  - {text}", indent=4) + stored(f"  {remark}", "dim", 4), soft_wrap=True)
        if isinstance(entry, Item | Preference | Change) and (later := entry.later):
            quote(f"    may be outdated by: {later.text} ({later.at}, {later.id})", "yellow", 4)
        for evidence in (isinstance(entry, Item) and entry.evidence) or ():
            style = "dim" if evidence.state == "unchanged" else "yellow"
            quote(f"    rests on {evidence.filename or evidence.id}: {evidence.state}", style, 4)
            if evidence.newer:
                quote(f"    there is a newer version: {evidence.newer.filename}", "yellow", 4)


def _line(entry: _Entry) -> tuple[str, str]:
    """Its text, and the remark beside it."""
    if isinstance(entry, Preference):
        return entry.text, entry.id
    if isinstance(entry, HandoffView):
        return entry.summary, f"{entry.sender} → {entry.to}, {handoff_state(entry)}, {entry.handoff_id}"
    if isinstance(entry, Change):
        since = f" (since {entry.state})" if entry.state else ""
        return f"{short_time(entry.at)} {entry.kind}: {entry.text}{since}", entry.by
    if isinstance(entry, Period):
        said = "".join(f"\n{text}" for text in (entry.status, *(entry.decisions or ())) if text)
        counts = ", ".join(f"{count} {kind}" for kind, count in entry.counts.items())
        return f"{entry.period}: {', '.join(entry.keywords)} ({counts}){said}", ""
    if isinstance(entry, Unsaved | Parallel):
        return work_text(entry.model_dump(exclude_none=True)), f"{entry.by}, {short_time(entry.at)}"
    label = f"[{entry.state} {entry.kind}] " if isinstance(entry, Match) else ""
    due = f" ({due_text(entry.model_dump())})" if entry.due else ""
    return label + entry.text + due, f"{entry.by}, {entry.at}, {entry.id}"
