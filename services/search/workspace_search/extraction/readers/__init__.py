"""A reader for each format: `read(data, draft)` writes a file's text into the draft."""

from importlib import import_module

from ..detection import detect_format
from ..draft import Draft
from ..model import explain

_MAX_DEPTH = 5


def read_file(data: bytes, filename: str, draft: Draft) -> None:
    # Imported on first use, so that a file waits only for the libraries of its own format.
    import_module(f"{__name__}.{detect_format(data, filename)}").read(data, draft)


def read_enclosed(data: bytes, filename: str, draft: Draft) -> None:
    """Read a file within a file. If it cannot be read the text says so, and the outer file is still read."""
    if draft.depth >= _MAX_DEPTH:
        draft.remark("not read: nested too deeply")
        return
    title = draft.title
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
        draft.title = title
