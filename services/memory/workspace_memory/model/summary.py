"""What is known of a topic as a whole. Adding events gives the same result in any order."""

from datetime import datetime

from pydantic import BaseModel, Field

from ai_workspace.api.memory import Stage
from workspace_memory.model.event import Event
from workspace_memory.model.items import wording_of

# An event's `order`, and the value that it gave.
Given = tuple[str, str]
_NEVER: Given = ("", "")
_CANDIDATE_POINTS = 4


class Summary(BaseModel):
    key: str
    # Of any event; `written` is the order of the last one that said something, and `updated` its time.
    latest: datetime | None = None
    written: str = ""
    updated: datetime | None = None
    has_text: bool = False
    has_handoff: bool = False
    writers: dict[str, datetime] = Field({})
    first_name: Given = _NEVER
    last_rename: Given = _NEVER
    last_repo: Given = _NEVER
    last_stage: Given = _NEVER
    archived: str = ""
    # The stage rules count only so far, so only that many are kept.
    sessions: list[str] = Field([])
    links: list[str] = Field([])
    business: bool = False
    has_todo: bool = False
    has_decision: bool = False

    @property
    def name(self) -> str:
        return self.last_rename[1] or self.first_name[1] or self.key

    @property
    def repo(self) -> str:
        return self.last_repo[1]

    @property
    def has_second_session(self) -> bool:
        return len(self.sessions) > 1

    @property
    def stage(self) -> Stage:
        if self.archived > max(self.written, self.last_stage[0]):
            return "archive"
        match self.last_stage[1]:
            case "topic" | "candidate" | "project" as by_hand:
                return by_hand
        if self.repo:
            return "project"
        sessions = self.has_second_session
        points = 2 * sessions + 2 * self.business + self.has_todo + self.has_decision + (len(self.links) >= 3)
        if points >= _CANDIDATE_POINTS:
            return "candidate"
        return "topic" if sessions or self.has_todo or self.has_decision else "session"

    def add(self, event: Event) -> None:
        self.latest = max(self.latest or event.at, event.at)
        match event.type:
            case "stage" if event.body["stage"] == "archive":
                self.archived = max(self.archived, event.order)
            case "stage":
                self.last_stage = max(self.last_stage, (event.order, event.body["stage"]))
            case "forget" if event.body.get("whole_topic"):
                self.last_stage = max(self.last_stage, (event.order, "auto"))
            case "rename" if event.body["into"] == self.key:
                self.last_rename = max(self.last_rename, (event.order, event.body["name"]))
            case "note" | "handoff" | "retract" | "claim" | "close" | "cancel":
                self._add_write(event)

    def _add_write(self, event: Event) -> None:
        said = {name: kept for name, texts in event.lists.items() if (kept := [text for text in texts if text])}
        if not said and not event.targets:
            return
        self.written = max(self.written, event.order)
        self.updated = max(self.updated or event.at, event.at)
        self.writers[event.by] = max(self.writers.get(event.by, event.at), event.at)
        if not said:
            return
        self.has_text = True
        self.has_handoff |= "summary" in said
        if event.topic == self.key:
            name = (event.order, event.body.get("name", self.key))
            self.first_name = name if self.first_name == _NEVER else min(self.first_name, name)
        if repo := event.body.get("repo"):
            self.last_repo = max(self.last_repo, (event.order, repo))
        if event.type == "note":
            self.sessions = sorted({*self.sessions, event.session})[:2]
        self.links = sorted({*self.links, *map(wording_of, said.get("links", ()))})[:3]
        self.business |= "business" in event.body
        self.has_todo |= "todo" in said
        self.has_decision |= "decisions" in said
