"""A reader for each format: `read(data, draft)` writes a file's text into the draft."""

from collections.abc import Iterable
from importlib import import_module

from ..detection import detect_format
from ..draft import Draft
from ..model import explain

_MAX_DEPTH = 5
FEW_CHARACTERS = 100  # No more than a caption, a page number or a scanner's stamp.
_LOGO_BYTES = 20_000


def read_file(data: bytes, filename: str, draft: Draft) -> None:
    # Imported on first use, so that a file waits only for the libraries of its own format.
    import_module(f"{__name__}.{detect_format(data, filename)}").read(data, draft)


def read_enclosed(data: bytes, filename: str, draft: Draft) -> None:
    """Read a file within a file. If it cannot be read the text says so, and the outer file is still read."""
    if draft.depth >= _MAX_DEPTH:
        draft.remark("not read: nested too deeply")
        return
    title, outer = draft.title, draft.outer_characters
    draft.outer_characters = draft.text_characters
    draft.depth += 1
    try:
        read_file(data, filename, draft)
    except Exception as cause:
        error = explain(cause)
        if error.reason == "too_large":
            raise
        draft.remark(f"not read: {error}")
    finally:
        draft.depth -= 1
        draft.title, draft.outer_characters = title, outer


def read_pasted_scans(pictures: Iterable[tuple[str, bytes]], draft: Draft) -> None:
    """A document with pictures and next to no words is a scan that someone pasted in."""
    own_characters = draft.text_characters - draft.outer_characters
    if own_characters >= FEW_CHARACTERS:
        return
    smallest = _LOGO_BYTES if own_characters else 0
    for number, (name, data) in enumerate(pictures, 1):
        if len(data) > smallest:
            draft.place(f"picture {number}")
            read_enclosed(data, name, draft)
