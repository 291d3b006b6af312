"""A reader for each format: `read(data, draft)` writes a file's text into the draft."""

import io
from collections.abc import Iterable
from importlib import import_module

from ..detection import detect_format
from ..draft import Draft
from ..model import explain
from .excluded import passes_over

_MAX_DEPTH = 5
FEW_CHARACTERS = 100  # No more than a caption, a page number or a scanner's stamp.
_LOGO_BYTES = 20_000
_ICON_PIXELS = 64
_LETTER_PIXELS = 10


def read_file(data: bytes, filename: str, draft: Draft) -> None:
    # Imported on first use, so that a file waits only for the libraries of its own format.
    import_module(f"{__name__}.{detect_format(data, filename)}").read(data, draft)


def read_enclosed(data: bytes, filename: str, draft: Draft) -> None:
    """Read a file within a file. If it cannot be read the text says so, and the outer file is still read."""
    if draft.depth >= _MAX_DEPTH:
        draft.unread("nested too deeply")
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
        draft.unread(str(error))
    finally:
        draft.depth -= 1
        draft.title, draft.outer_characters = title, outer


def read_attachment(data: bytes, name: str, draft: Draft, *, kind: str = "attachment") -> None:
    """A file that follows the text of the one that holds it."""
    with draft.inside(f"{kind} {name}", resume=False):
        if not passes_over(name, draft):
            read_enclosed(data, name, draft)


def read_embedded(data: bytes, name: str, draft: Draft, *, filename: str = "") -> None:
    """A file in the middle of another's text. One that has no name of its own gets its type from `filename`."""
    with draft.inside(f"embedded {name}", resume=True):
        if filename or not passes_over(name, draft):
            read_enclosed(data, filename or name, draft)


def read_picture(data: bytes, draft: Draft) -> None:
    """A picture beside text, by OCR. Icons and rules are passed over, and a repeated logo is read once."""
    from PIL import Image

    if draft.tables is not None:
        return
    try:
        picture = Image.open(io.BytesIO(data))
    except (OSError, ValueError, Image.DecompressionBombError):
        draft.unread("a picture that cannot be opened")
        return
    if max(picture.size) <= _ICON_PIXELS or min(picture.size) < _LETTER_PIXELS:
        return
    if picture.format not in ("PNG", "JPEG", "MPO", "TIFF", "BMP", "WEBP", "GIF"):
        draft.unread("a drawing")
    elif hash(data) in draft.pictures_seen:
        draft.remark("picture: the same as an earlier one")
    else:
        draft.pictures_seen.add(hash(data))
        read_enclosed(data, "picture.png", draft)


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
