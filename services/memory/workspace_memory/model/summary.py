"""What is known of a topic as a whole. Adding events gives the same result in any order."""

from datetime import datetime

from pydantic import BaseModel, Field

from ai_workspace.api.memory import Stage
from ai_workspace.api.names import compact, topic_key
from workspace_memory.model.bodies import PREFERENCES, Forget, Merge, Note, Rename, Staging, Undo, Unmerge, Written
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
    # When each branch was last written to.
    branches: dict[str, datetime] = Field({})
    # Names that give another key today than they were stored under: format 1 filed "C++ SDK" as c-sdk.
    spellings: list[str] = Field([])
    # By another topic's key: the order of the last event that kept it apart or took that back, and which it did.
    kept_apart: dict[str, tuple[str, bool]] = Field({})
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
    def is_listed(self) -> bool:
        return self.has_text and self.key != PREFERENCES

    @property
    def apart(self) -> list[str]:
        """The keys of topics that only look like this one."""
        return sorted(key for key, (_, is_apart) in self.kept_apart.items() if is_apart)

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
        match event.body:
            case Staging(stage="archive"):
                self.archived = max(self.archived, event.order)
            case Staging(stage=stage):
                self.last_stage = max(self.last_stage, (event.order, stage))
            case Forget(whole_topic=True):
                self.last_stage = max(self.last_stage, (event.order, "auto"))
            case Rename(into=into, name=name):
                self._add_spelling(name, into)
                if into == self.key:
                    self.last_rename = max(self.last_rename, (event.order, name))
            case Unmerge(into=other):
                self._tell_apart(event, [other], is_apart=True)
            case Undo(together=others):
                self._tell_apart(event, others, is_apart=False)
                self._add_write(event)
            case Forget() | Merge():
                pass
            case _:
                self._add_write(event)

    def _tell_apart(self, event: Event, others: list[str], *, is_apart: bool) -> None:
        for key in others:
            self.kept_apart[key] = max(self.kept_apart.get(key, ("", False)), (event.order, is_apart))

    def _add_write(self, event: Event) -> None:
        body, has_text = event.body, any(map(any, event.lists.values()))
        if isinstance(body, Note):
            self._tell_apart(event, body.apart, is_apart=True)
        if not has_text and not event.targets:
            return
        self.written = max(self.written, event.order)
        self.updated = max(self.updated or event.at, event.at)
        self.writers[event.by] = max(self.writers.get(event.by, event.at), event.at)
        self.has_text |= has_text
        if not has_text or not isinstance(body, Written):
            return
        self.has_handoff |= bool(event.texts("summary"))
        self._add_spelling(body.name or event.topic, event.topic)
        if event.topic == self.key:
            name = (event.order, body.name or self.key)
            self.first_name = name if self.first_name == _NEVER else min(self.first_name, name)
        if isinstance(body, Note):
            self._add_note(event, body)

    def _add_note(self, event: Event, note: Note) -> None:
        if note.repo:
            self.last_repo = max(self.last_repo, (event.order, note.repo))
        if note.branch:
            self.branches[note.branch] = max(self.branches.get(note.branch, event.at), event.at)
        self.sessions = sorted({*self.sessions, event.session})[:2]
        self.links = sorted({*self.links, *map(wording_of, event.texts("links"))})[:3]
        self.business |= note.business
        self.has_todo |= bool(event.texts("todo"))
        self.has_decision |= bool(event.texts("decisions") or event.texts("rules"))

    def _add_spelling(self, name: str, key: str) -> None:
        if name != key and (spelling := compact(topic_key(name))) != compact(key):
            self.spellings = sorted({*self.spellings, spelling})
