"""What an e-mail's text holds, whichever format it was saved in."""

from ..draft import Draft, one_line
from ..model import ExtractionError


def write_headers(headers: dict[str, str], draft: Draft) -> None:
    draft.title = draft.title or headers.get("Subject", "")
    draft.add("\n".join(f"{name}: {one_line(value)}" for name, value in headers.items() if value.strip()))


def write_html(markup: str, draft: Draft) -> None:
    from .html import read_markup  # Slow to import, and plain mail has no need of it.

    draft.extend(read_markup(markup)[1])


def encrypted_mail() -> ExtractionError:
    return ExtractionError("encrypted", "The message is encrypted (S/MIME or PGP).")
