"""How the library's pages put sizes, places and addresses."""

import re
from collections import Counter
from functools import partial
from typing import Any
from urllib.parse import quote, urlencode

from babel.numbers import format_decimal
from starlette.requests import Request

from ai_workspace.api.library import Block
from workspace_gateway.web.language import Language, language_of

_NUMBERED = re.compile(r"(page|slide) (\d+)")
_NAMED = re.compile(r"(sheet|attachment|file|embedded) (.+)")
_AMOUNT = re.compile(r"[-+(]?[$€£¥₩]? ?-?\d[\d,]*(?:\.\d+)?\)? ?(?:%|원|[A-Z]{3})?")
_MARKS = re.compile(r"(?m)^(?:\[(?:page|slide|sheet|read by OCR|picture|encoding)\b[^\]\n]*\]$|#+ |[ |:-]+$)")


def helpers(request: Request) -> dict[str, Any]:
    """For templates."""
    language = language_of(request)
    return {
        "place": partial(_place, language),
        "size": partial(_size, language),
        "amount_columns": _amount_columns,
        "gist_of": _gist,
        "folder_address": lambda folder: f"/documents?{urlencode({'folder': folder})}",
        "file_address": _file_address,
    }


def _file_address(artifact_id: str, below: str = "", **query: object) -> str:
    given = urlencode({name: value for name, value in query.items() if value not in (None, "")})
    return f"/documents/{quote(artifact_id, safe='')}{below}{'?' if given else ''}{given}"


def _place(language: Language, location: str) -> str:
    """A location is a heading, or marks such as `attachment a.pdf, page 1`. docs/formats.md lists them."""
    words = {
        "page": language.text("Page {name}"),
        "slide": language.text("Slide {name}"),
        "sheet": language.text("Sheet {name}"),
        "attachment": language.text("Attachment {name}"),
    }

    def worded(step: str) -> str:
        found = _NUMBERED.fullmatch(step) or _NAMED.fullmatch(step)
        return words.get(found[1], "{name}").format(name=found[2]) if found else step

    return ", ".join(map(worded, location.split(", ")))


def _size(language: Language, size: int) -> str:
    power = min((len(str(size)) - 1) // 3, 4)
    number = format_decimal(size / 1000**power, "#,##0.#", locale=language.code)
    return f"{number} {('B', 'kB', 'MB', 'GB', 'TB')[power]}"


def _amount_columns(table: Block) -> set[int]:
    """Those that mostly hold numbers, which line up on the right."""
    votes: Counter[int] = Counter()
    for line in table.lines:
        for column, cell in enumerate(line.cells):
            if cell and len(line.cells) > 1:
                votes[column] += 1 if _AMOUNT.fullmatch(cell) else -1
    return set(+votes)


def _gist(opening: str) -> list[str]:
    """The lines of a snippet, or of a file's start, without page marks and table rules."""
    return [line.strip(" |").replace(" | ", " · ") for line in _MARKS.sub("", opening).split("\n") if line.strip()]
