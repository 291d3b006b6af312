"""The v1 checkpoint. Both objects are closed, and nothing in them is coerced."""

from datetime import UTC, datetime
from hashlib import sha256
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, StrictBool, model_validator

from ai_workspace.api.base import Matching, compact_json
from ai_workspace.api.errors import TooLarge
from ai_workspace.api.memory import CLOCK_ALLOWANCE, Lines, Links, Sentence, check_total, read_instant

_MAX_BYTES = 32_000
_MAX_CHARACTERS = 6000
_SLUG = "[a-z0-9][a-z0-9-]{0,63}"

Key = Annotated[str, Matching("[A-Za-z0-9_-]{1,100}", "Use 1 to 100 letters, digits, hyphens and underscores.")]


def _exactly(expected: object, advice: str) -> BeforeValidator:
    def check(value: Any) -> Any:
        # To Python, 1, 1.0 and true are equal.
        if type(value) is not type(expected) or value != expected:
            raise ValueError(advice)
        return value

    return BeforeValidator(check)


def _is_stamp(value: str) -> str:
    stamp = read_instant(value)
    if stamp.tzinfo is None:
        raise ValueError("Add the UTC offset, as in 2026-01-05T10:00:00+09:00.")
    if stamp > datetime.now(UTC) + CLOCK_ALLOWANCE:
        raise ValueError("This is more than 5 minutes ahead. workspace_health gives the server's time.")
    return value


class CheckpointMemory(BaseModel):
    model_config = ConfigDict(extra="forbid")

    topic: Annotated[str, Matching(_SLUG, "Use a slug such as customer-proposal.")]
    repo: Annotated[str, Matching(f"({_SLUG})?", "Use a slug such as billing-api, or leave it empty.")]
    business: StrictBool
    sensitive: Annotated[Literal[False], _exactly(False, "Sensitive content is not stored. Remove it and send false.")]
    context: Lines
    status: Lines
    decisions: Lines
    todo: Lines
    failed_approaches: Lines
    links: Links
    completed_todo: Lines

    def lists(self) -> dict[str, list[str]]:
        return {name: value for name, value in self if isinstance(value, list)}

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if not any(self.lists().values()):
            raise ValueError("Fill at least one of the lists.")
        return self


class Checkpoint(BaseModel):
    """A confirmed summary of one step of work."""

    model_config = ConfigDict(extra="forbid")

    version: Annotated[Literal[1], _exactly(1, "Send the integer 1.")]
    source: Annotated[str, Matching(_SLUG, "Use a slug such as codex.")]
    session: Key
    checkpoint: Key = Field(description="Unique in the session; the same on a retry.")
    stamp: Annotated[str, AfterValidator(_is_stamp)] = Field(description="Now, ISO 8601 with offset.")
    kind: Literal["confirmed_summary"]
    verified: Annotated[Literal[True], _exactly(True, "Save only what was confirmed, and send true.")]
    explicit_memory: StrictBool = Field(description="The user asked to remember this.")
    next_context: Sentence
    memory: CheckpointMemory

    @property
    def id(self) -> str:
        return sha256(f"{self.source}:{self.session}:{self.checkpoint}".encode()).hexdigest()[:24]

    @model_validator(mode="after")
    def _fits(self) -> Self:
        texts = [self.next_context, *(text for texts in self.memory.lists().values() for text in texts)]
        check_total(texts, "memory", _MAX_CHARACTERS)
        if len(compact_json(self.model_dump()).encode()) > _MAX_BYTES:
            raise TooLarge(f"Keep a checkpoint under {_MAX_BYTES:,} bytes of JSON.", field="memory")
        return self
