"""Takes in what the hooks report, and says when a topic was last saved."""

from datetime import datetime, timedelta
from itertools import takewhile
from typing import NamedTuple

from ai_workspace.api.browse import UnsavedWork
from ai_workspace.api.checkouts import BranchWork, ChatLines, Locate, Located, WorkReport
from ai_workspace.api.history import Conversation, Stored
from ai_workspace.api.memory import CLOCK_ALLOWANCE, Actor
from ai_workspace.common.client import Json
from ai_workspace.common.server.database import Connection
from ai_workspace.sensitive import mask_note
from workspace_memory.context import Context, Memory
from workspace_memory.history import service as history
from workspace_memory.history import store as chats
from workspace_memory.repositories import service as repositories
from workspace_memory.repositories import store as ties
from workspace_memory.screening import refuse_sensitive
from workspace_memory.store import derived
from workspace_memory.unsaved import store

_NOBODY = "unknown"
# The owner is reminded for this long. Agents are told until someone saves.
_RECENT = timedelta(days=30)


class Saves(NamedTuple):
    # A note that names no branch, or the main one, speaks for all of them.
    everywhere: datetime | None
    branches: dict[str, datetime]
    writers: dict[str, datetime]

    def cover(self, branch: str, at: datetime) -> bool:
        saved = self.branches.get(branch, self.everywhere)
        return saved is not None and at <= saved

    @property
    def newest(self) -> datetime | None:
        return max(self.branches.values(), default=self.everywhere)


def saves_of(context: Context, key: str) -> Saves:
    connection = context.connection
    rows = store.newest_saves(connection, ties.keys_of(connection, key), context.now + CLOCK_ALLOWANCE)
    newer = list(takewhile(lambda row: row["branch"], rows[: store.SAVES_READ - 1]))
    # Work that is older than all the saves that were read counts as saved.
    everywhere = rows[len(newer)]["at"] if len(newer) < len(rows) else None
    branches = {row["branch"]: row["at"] for row in reversed(newer)}
    return Saves(everywhere, branches, {row["by"]: row["at"] for row in reversed(rows) if row["type"] != "forget"})


def still_unsaved(context: Context) -> list[UnsavedWork]:
    """Recent work in any topic, newest first."""
    reports = store.all_work(context.connection)
    dated = [(datetime.fromisoformat(each["at"]), row["topic"], each) for row in reports for each in row["work"]]
    recent = [(at, key, work) for at, key, work in dated if context.now - at < _RECENT]
    recent.sort(key=lambda each: each[:2], reverse=True)
    saves = {key: saves_of(context, key) for key in {key for _, key, _ in recent}}
    topics = derived.topics_with_keys(context.connection, saves)
    names = {key: topic.name for key, topic in topics.items() if topic.has_text}
    return [
        UnsavedWork(**work, omitted=_unlisted(work), topic=key, topic_name=names.get(key))
        for at, key, work in recent
        if not saves[key].cover(work["branch"], at)
    ]


def locate(context: Context, actor: Actor, request: Locate) -> Located:
    connection = context.connection
    found = Located(agent=actor.name, can_save=request.may_tie, keeps_chats=context.settings.cold, now=context.now)
    if not (choice := repositories.choose(context, request)):
        return found
    topic = derived.topic_named(connection, choice.key)
    key = topic.key if topic else choice.key
    saves = saves_of(context, key)
    found.topic, found.taken, found.has_memory = key, choice.taken, bool(topic and topic.has_text)
    found.name = request.declared if choice.kind == "declared" else topic.name if topic else key
    found.elsewhere = ties.others_with_handoffs(connection, key)
    # What a repository held before any agent came is no unsaved work.
    came = repositories.tied_since(connection, key) or context.now
    found.saved = saves.everywhere or min([came, *saves.branches.values()])
    found.saved_branches, found.saved_by_you = saves.branches, saves.writers.get(actor.name)
    return found


def report_work(context: Context, actor: Actor, report: WorkReport) -> None:
    refuse_sensitive({"topic": report.topic})
    connection = context.connection
    key = _key_of(connection, report.topic)
    before = store.take_checkout(connection, ties.keys_of(connection, key), report.place) or {"agent": None, "work": []}
    author = actor.name if report.is_own else before["agent"] or _NOBODY
    work = [_entry(context, each, author, before["work"]) for each in report.branches]
    store.put_checkout(
        connection, key, report.place, actor.name if report.is_own or report.arrives else before["agent"], work
    )


def add_chat_lines(memory: Memory, lines: ChatLines) -> Stored:
    history.require_cold(memory.settings)
    refuse_sensitive({"topic": lines.topic})
    with memory.reading() as context:
        connection = context.connection
        messages = {message.id: message for message in lines.messages}
        names = {"source": lines.source, "project": _key_of(connection, lines.topic), "session": lines.session}
        chat = chats.find_chat(connection, Conversation(**names, messages=[]))
        held = chats.lines_with_ids(connection, chat, list(messages)) if chat else {}
    # Only the owner's import may change what was said.
    new = [message for id, message in messages.items() if id not in held]
    return history.save(memory, Conversation(**names, title=lines.title, messages=new))


def forget(connection: Connection, key: str, *, whole_topic: bool) -> None:
    """A commit's subject may hold the forgotten words, and a tie holds the topic's name."""
    keys = ties.keys_of(connection, key)
    store.remove_work(connection, keys)
    if whole_topic:
        ties.remove_topics(connection, keys)


def _unlisted(work: Json) -> dict[str, int]:
    return {name: max(count - len(work[name]), 0) for name, count in work["counts"].items()}


def _key_of(connection: Connection, name: str) -> str:
    key, topic = derived.filing(connection, name)
    return topic.key if topic else key


def _entry(context: Context, work: BranchWork, author: str, earlier: list[Json]) -> Json:
    entry: Json = {
        "branch": mask_note(work.branch)[0],
        "commits": [mask_note(subject)[0] for subject in work.commits],
        "files": [mask_note(path)[0] for path in work.files],
        "counts": {"commits": work.commit_count, "files": work.file_count},
    }
    at = min(context.read_time(work.at), context.now)
    # An agent that has added nothing does not become the author of what it found.
    same = next((each for each in earlier if all(each[name] == value for name, value in entry.items())), None)
    return entry | {"at": at.isoformat(), "by": same["by"] if same else author}
