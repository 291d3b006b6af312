"""Time zones by name."""

from contextlib import suppress
from typing import Annotated
from zoneinfo import ZoneInfo

from pydantic import BeforeValidator

# ZoneInfo takes a name for a path and for a module, so a folder or a long one fails in ways that it does not catch.
_MAX_CHARACTERS = 64


def zone_named(name: object) -> ZoneInfo:
    """Raises ValueError."""
    if isinstance(name, ZoneInfo):
        return name
    if isinstance(name, str) and len(name) <= _MAX_CHARACTERS:
        with suppress(KeyError, TypeError, ValueError, OSError):
            return ZoneInfo(name)
    raise ValueError("Use a time zone name such as Asia/Seoul or UTC.")


Zone = Annotated[ZoneInfo, BeforeValidator(zone_named)]
