"""Topics as the events of an AIMemory work log, and their handoffs as its files. No I/O."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple
from zoneinfo import ZoneInfo

from ai_workspace.api.names import topic_key
from workspace_memory.model.event import Event
from workspace_memory.model.fold import TopicState
from workspace_memory.model.handoffs import Handoff
from workspace_memory.publication import markdown

_LABELS = {
    "context": "Context",
    "status": "Status",
    "decision": "Decision",
    # A log has no rules, and a rule is a decision that must not be lost.
    "rule": "Decision",
    "todo": "TODO",
    "failed_approach": "Failed",
    "link": "Link",
    "next": "Next",
}


class Logged(NamedTuple):
    at: datetime
    by: str
    type: str
    lines: list[str]

    def __str__(self) -> str:
        return (
            "\n".join([f"### {self.at:%Y-%m-%d %H:%M} | {self.by.replace('|', '/')} | {self.type}", *self.lines]) + "\n"
        )


@dataclass(frozen=True)
class Topic:
    state: TopicState
    events: Sequence[Event]
    zone: ZoneInfo

    @property
    def name(self) -> str:
        return self.state.summary.name

    def month_of(self, instant: datetime) -> str:
        return f"{instant.astimezone(self.zone):%Y-%m}"

    def log(self) -> Iterator[Logged]:
        """Without what was retracted. Each text is one line, so that none can pass for a header."""
        notes = defaultdict[tuple[datetime, str], list[str]](list)
        for item in self.state.items:
            if item.kind in _LABELS and item.text and item.state != "retracted":
                notes[item.at, item.by].append(f"{_LABELS[item.kind]}: {_one_line(item.text)}")
                if item.ended_at and item.ended_by:
                    line = f"{item.state.capitalize()}: {_one_line(item.text)}"
                    notes[max(item.ended_at, item.at), item.ended_by].append(line)
        for (at, by), lines in notes.items():
            yield self._logged(at, by, "NOTE", *dict.fromkeys(lines))
        endings = {item.event: item for item in self.state.items if item.kind == "handoff"}
        for handoff in self.state.handoffs:
            file, ending = file_of(handoff), endings[handoff.id]
            purpose = f"→ {handoff.recipient}: {_one_line(handoff.summary)}"
            yield self._logged(handoff.at, handoff.sender, "HANDOFF", purpose, f"See {file}")
            if ending.ended_at and ending.ended_by:
                yield self._logged(ending.ended_at, ending.ended_by, "HANDOFF_CLOSED", f"← {handoff.sender}: {file}")

    def handoff_files(self) -> Iterator[tuple[str, str]]:
        sent = {event.id: event for event in self.events if event.type == "handoff"}
        for handoff in self.state.handoffs:
            lists = sent[handoff.id].lists
            fields = {
                "From": handoff.sender,
                "To": "all" if handoff.recipient == "any" else handoff.recipient,
                "Date": f"{handoff.at.astimezone(self.zone):%Y-%m-%d %H:%M}",
                "Type": handoff.type,
                "Priority": handoff.priority,
                "Required capability": ", ".join(handoff.requires) or "none",
                "Workspace-topic": self.name,
            }
            lines = [f"# {markdown.text(handoff.summary, 100)}", ""]
            lines += [f"**{name}**: {markdown.text(value)}" for name, value in fields.items()]
            lines += ["", "## Summary", "", markdown.text(handoff.summary), "", "## Content", ""]
            lines += [line for text in filter(None, lists.get("content", ())) for line in markdown.verbatim(text)]
            lines += ["", "## Action items", ""]
            lines += [f"- [ ] {markdown.text(text)}" for text in filter(None, lists.get("action_items", ()))]
            yield file_of(handoff), "\n".join(lines) + "\n"

    def _logged(self, at: datetime, by: str, type: str, *lines: str) -> Logged:
        return Logged(at.astimezone(self.zone), _one_line(by), type, [f"Workspace-topic: {self.name}", *lines])


def file_of(handoff: Handoff) -> str:
    return f"handoff_{handoff.topic[:30]}-{handoff.id[:8]}.{topic_key(handoff.sender)[:30] or 'agent'}.md"


def _one_line(text: str) -> str:
    return " ".join(text.split())
