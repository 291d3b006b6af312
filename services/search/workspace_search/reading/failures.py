"""How a file that cannot be read is reported."""

from collections.abc import Iterator
from contextlib import contextmanager

from ai_workspace.api.documents import Encrypted, ExtractionFailed
from ai_workspace.api.errors import HubError, TooLarge

_BY_REASON: dict[str | None, type[HubError]] = {"encrypted": Encrypted, "too_large": TooLarge}


def failure(reason: str | None, message: str) -> HubError:
    return _BY_REASON.get(reason, ExtractionFailed)(message)


@contextmanager
def with_status() -> Iterator[None]:
    try:
        yield
    except HubError as error:
        error.details["status"] = error.code
        raise
