"""What the readers of transcripts share."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from hashlib import sha256
from typing import Any, Protocol, Self

from ai_workspace.common.visible import storable
from ai_workspace.connect.wire import Json

TOOLS, INJECTED = "tool calls, tool output and reasoning", "injected instructions"

# Well within what the server takes in one call, and in one message once masking has made it longer.
_BATCH_MESSAGES, _BATCH_CHARACTERS, _MESSAGE_CHARACTERS = 2000, 400_000, 50_000
_NAME_CHARACTERS = 500
# Harnesses wrap what they add in tags of their own making, such as <environment_context> and <system-reminder>.
_WRAPPED = re.compile(r"\s*<([a-z]+[-_][\w-]+|skill|goal|tick)(?:\s[^<>]*)?>.*?</\1>\s*", re.DOTALL)
_BLOCK = r"<(system-reminder|ide_\w+|user-prompt-submit-hook|oai-mem-citation)>(?:(?!<\2>).)*?</\2>"
_CODE_OR_BLOCKS = re.compile(rf"^```.*?^```|((?:{_BLOCK}[ \t]*)+)", re.DOTALL | re.MULTILINE)


class Report(Protocol):
    left_out: Counter[str]

    def skip(self, where: str, why: str) -> None: ...


@dataclass
class Chat:
    """A reader fills it in as it learns more."""

    source: str
    project: str
    session: str
    title: str = ""
    latest: datetime = field(default_factory=lambda: datetime.fromtimestamp(86_400, UTC))
    # Where it was held. None until the transcript has said which session it is.
    folder: str | None = None
    # For Codex, by the digest of a message: how often it was said, and the form in which it was logged so far.
    repeats: dict[str, int] = field(default_factory=dict)
    unpaired: dict[str, str] = field(default_factory=dict)
    is_subagents: bool = False

    def progress(self) -> Json:
        """What reading on from here needs. It holds nothing that was said."""
        return asdict(self) | {"latest": self.latest.isoformat(), "title": ""}

    @classmethod
    def resumed(cls, progress: Json) -> Self:
        fields: Json = progress | {"latest": datetime.fromisoformat(progress["latest"])}
        return cls(**fields)

    def message(self, id: str, speaker: str, text: str, at: Any) -> Json:
        """The transcript's order holds, so a time that is missing or goes back becomes the last one seen."""
        self.note_time(at)
        return {"id": _name(id), "speaker": speaker, "text": storable(text).strip(), "at": self.latest.isoformat()}

    def note_time(self, at: Any) -> None:
        try:
            if isinstance(at, str):
                instant = datetime.fromisoformat(at)
            else:
                # Some are in milliseconds.
                instant = datetime.fromtimestamp(at / 1000 if at > 1e11 else at, UTC)
            self.latest = max(self.latest, instant if instant.tzinfo else instant.replace(tzinfo=UTC))
        except (TypeError, ValueError, OverflowError, OSError):
            return

    def records(self, messages: Iterable[Json], revision: str | None, project: str | None) -> Iterator[Json]:
        """Only the last has the revision, so a session that was sent in part is read again."""
        batch: dict[str, Json] = {}
        size = 0
        for message in (part for each in messages for part in _split(each)):
            if len(batch) == _BATCH_MESSAGES or size > _BATCH_CHARACTERS:
                yield self._record(batch, None, project)
                batch, size = {}, 0
            batch[message["id"]] = message
            size += len(message["text"])
        if batch:
            yield self._record(batch, revision, project)

    def _record(self, batch: dict[str, Json], revision: str | None, project: str | None) -> Json:
        names = {
            "source": self.source,
            "project": project or self.project,
            "session": self.session,
            "title": self.title,
        }
        named = {key: _name(value) for key, value in names.items()}
        return {"conversation": named | {"messages": list(batch.values()), "revision": revision}}


def revision_of(*facts: object) -> str:
    return sha256(repr(facts).encode(errors="replace")).hexdigest()[:32]


def folder_name(path: Any) -> str:
    """Of a path from any system. The rest of it would name someone's home."""
    return re.split(r"[\\/]", path.rstrip("\\/"))[-1] if isinstance(path, str) else ""


def without_added_blocks(text: str) -> str:
    """A harness adds whole blocks, at the start of a line or the end of the text. Any other is being talked about."""
    end = len(text.rstrip())

    def kept(found: re.Match[str]) -> str:
        starts_line = found.start() == 0 or text[found.start() - 1] == "\n"
        return "" if found[1] and (starts_line or found.end() >= end) else found[0]

    return _CODE_OR_BLOCKS.sub(kept, text).strip()


def without_injections(text: str) -> str:
    """Nothing is left of a text that is only wrapped blocks. Tags amid the user's own words are theirs."""
    text, position = without_added_blocks(text), 0
    while block := _WRAPPED.match(text, position):
        position = block.end()
    return "" if position == len(text) else text.strip()


def _name(text: str) -> str:
    return storable(text)[:_NAME_CHARACTERS]


def _split(message: Json) -> Iterator[Json]:
    text, number = message["text"], 1
    limit = _MESSAGE_CHARACTERS
    while text:
        end = (
            len(text)
            if len(text) <= limit
            else text.rfind("\n\n", limit // 2, limit) + 1 or text.rfind("\n", limit // 2, limit) + 1 or limit
        )
        yield message | {"id": message["id"] + (f"#{number}" if number > 1 else ""), "text": text[:end]}
        text, number = text[end:], number + 1
