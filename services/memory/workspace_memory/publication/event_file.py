"""An event as a file, and back. No I/O."""

import json
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any

from ai_workspace.api.base import parse
from ai_workspace.api.publication import event_path
from ai_workspace.common.errors import InvalidRequest
from ai_workspace.sensitive import find_sensitive
from workspace_memory.model.bodies import BODIES, Envelope
from workspace_memory.model.erasure import BLOT
from workspace_memory.model.event import FORMAT_VERSION, Event, digest_of, utc_text

_NEWER = "A newer release may have written it, and it will be taken in after an upgrade."
# A topic's later writes are dated after its newest event, so one wrong date would spread to them all.
_MAX_AHEAD = timedelta(days=366)


def write(event: Event) -> str:
    return json.dumps(fields_of(event), ensure_ascii=False, sort_keys=True, indent=1) + "\n"


def fields_of(event: Event) -> dict[str, Any]:
    fields = _fields(event) | {"digest": event.digest}
    if _was_erased(event):
        # The digest is of the event as first written, so what is left of it needs a check of its own.
        fields["erased_digest"] = digest_of(_fields(event))
    return fields


def read(path: str, content: bytes) -> Event:
    """Raises InvalidRequest, with the reason."""
    event = from_fields(json_object(content))
    if path != event_path(event.id):
        raise InvalidRequest("The file's name is not its event's id. Put new entries in inbox/.")
    return event


def from_fields(data: dict[str, Any]) -> Event:
    if "version" in data and data["version"] != FORMAT_VERSION:
        raise InvalidRequest(f"This release does not know the event's format version. {_NEWER}")
    envelope = parse(Envelope, data)
    if envelope.type not in BODIES:
        raise InvalidRequest(f"This release does not know the event's type. {_NEWER}")
    parse(BODIES[envelope.type], envelope.body)
    fields = {name: value for name, value in envelope if name != "erased_digest"}
    fields["at"] = datetime.fromisoformat(envelope.at)
    event = Event(**fields)
    if digest_of(_fields(event)) != ((_was_erased(event) and envelope.erased_digest) or event.digest):
        raise InvalidRequest("The event does not match its digest, so it was edited or damaged. Revert the change.")
    return event


def json_object(content: bytes | str) -> dict[str, Any]:
    try:
        data = json.loads(content)
    except json.JSONDecodeError as error:
        raise InvalidRequest(f"This is not valid JSON, at line {error.lineno}.") from None
    except (ValueError, RecursionError):
        raise InvalidRequest("This is not valid JSON in UTF-8.") from None
    if not isinstance(data, dict):
        raise InvalidRequest("This is not a JSON object.")
    return data


def is_intact(event: Event) -> bool:
    """As far as can be told: once something in it is forgotten, its digest says nothing of the rest."""
    return _was_erased(event) or digest_of(_fields(event)) == event.digest


def sensitive_parts(event: Event) -> Iterator[tuple[str | None, str]]:
    """The item id and the kind of each finding in what people wrote. A name has no item id."""
    written: list[tuple[str | None, str]] = [(slot.id, slot.text) for slot in event.slots()]
    written += [(None, event.body[name]) for name in ("name", "model", "repo") if name in event.body]
    for item, text in written:
        # A blot stands for a value that is gone, and must not be taken for one.
        for piece in filter(None, text.split(BLOT)):
            yield from ((item, finding.kind) for finding in find_sensitive(piece))


def reason_to_refuse(event: Event, now: datetime) -> str | None:
    """Why a well-formed event from elsewhere is not taken in."""
    if found := next(sensitive_parts(event), None):
        return f"This holds sensitive text ({found[1]}). Forget it on the server that wrote it."
    return wrong_date(event, now)


def wrong_date(event: Event, now: datetime) -> str | None:
    if event.at > now + _MAX_AHEAD:
        return "This is dated more than a year in the future. Check both servers' clocks."
    return None


def _fields(event: Event) -> dict[str, Any]:
    fields = {name: getattr(event, name) for name in ("id", "version", "type", "topic", "by", "session", "body")}
    return fields | {"at": utc_text(event.at)}


def _was_erased(event: Event) -> bool:
    return any(text is None or BLOT in text for texts in event.lists.values() for text in texts)
