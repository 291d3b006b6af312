"""What an e-mail's text holds, whichever format it was saved in."""

from collections.abc import Sequence

from ..draft import Draft, one_line
from ..model import ExtractionError


def write_headers(headers: dict[str, str], draft: Draft) -> None:
    draft.title = draft.title or headers.get("Subject", "")
    draft.add("\n".join(f"{name}: {one_line(value)}" for name, value in headers.items() if value.strip()))


def write_html(markup: str, draft: Draft, sheets: Sequence[str] = ()) -> None:
    from .html import write_markup  # Slow to import, and plain mail has no need of it.

    write_markup(markup, draft, sheets)


def encrypted_mail() -> ExtractionError:
    return ExtractionError("encrypted", "The message is encrypted (S/MIME or PGP).")
