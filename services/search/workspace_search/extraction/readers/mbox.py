"""A mailbox: each message in turn."""

import re

from ..draft import Draft
from . import read_enclosed

# With its time of day, since some programs do not escape a sentence that begins with "From".
_SEPARATOR = re.compile(rb"^From \S+ .*\d\d:\d\d.*\n", re.MULTILINE)
_ESCAPED = re.compile(rb"^>(>*From )", re.MULTILINE)


def read(data: bytes, draft: Draft) -> None:
    for number, message in enumerate(filter(bytes.strip, _SEPARATOR.split(data.removeprefix(b"\xef\xbb\xbf"))), 1):
        with draft.inside(f"message {number}", resume=False):
            read_enclosed(_ESCAPED.sub(rb"\1", message), "message.eml", draft)
