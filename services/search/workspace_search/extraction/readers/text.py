"""Plain text, kept as written."""

from ai_workspace.common.decoding import USUAL_ENCODINGS, text_file

from ..draft import Draft, clean


def read(data: bytes, draft: Draft) -> None:
    draft.add_verbatim(clean(text_of(data, draft).rstrip("\x1a")))


def text_of(data: bytes, draft: Draft, label: str | None = None) -> str:
    """Says so when the encoding is an unusual guess: one stray byte makes UTF-8 look like another code page."""
    text, encoding = text_file(data, label)
    if not label and encoding not in USUAL_ENCODINGS:
        draft.remark(f"encoding guessed as {encoding}: if letters look wrong, save the file again as UTF-8")
    return text
