"""Plain text, kept as written."""

from ai_workspace.common.decoding import decode

from ..draft import Draft, clean


def read(data: bytes, draft: Draft) -> None:

    draft.add_verbatim(clean(decode(data).rstrip("\x1a")))
