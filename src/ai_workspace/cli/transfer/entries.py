"""What the readers of other tools' memory share."""

from hashlib import sha256
from typing import NamedTuple

from ai_workspace.common.client import Json


class Located(NamedTuple):
    """A record, and where in the source it came from."""

    where: str
    record: Json


def entry_id(*facts: object) -> str:
    return sha256("\n".join(map(str, facts)).encode(errors="replace")).hexdigest()[:24]
