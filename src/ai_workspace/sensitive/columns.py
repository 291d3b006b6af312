"""The password column of a list of accounts, in a sheet, a CSV file or a Markdown table."""

import re
from collections.abc import Iterator

from ai_workspace.sensitive.rule import CREDENTIAL, Finding
from ai_workspace.sensitive.values import is_chosen_word, is_made_up_password

_HINTS = ("assword", "PASSWORD", "PW", "비밀번호", "비번", "패스워드")
_PASSWORD_HEADING = re.compile(r"(?:initial |temp |login_|초기 ?|임시 ?)?(?:password|pw|비밀번호|비번|패스워드)", re.I)
_ACCOUNT_HEADING = re.compile(r"(?:user|login|account)?[ _]?(?:id|name)?|e-?mail|아이디|계정명?|사용자명?|이메일", re.I)
_PADDING = ' \r"`'


def _line_end(text: str, position: int) -> int:
    end = text.find("\n", position)
    return len(text) if end < 0 else end


def _layout(line: str) -> tuple[str, int, int] | None:
    """A heading row's delimiter, its number of cells, and which of them is the password."""
    delimiter = next((mark for mark in "\t|," if mark in line), None)
    if delimiter is None or len(line) > 1000:
        return None
    cells = [cell.strip(_PADDING + "*") for cell in line.split(delimiter)]
    column = next((number for number, cell in enumerate(cells) if _PASSWORD_HEADING.fullmatch(cell)), None)
    if column is None or not any(cell and _ACCOUNT_HEADING.fullmatch(cell) for cell in cells):
        return None
    # Commas with spaces after them are a list of arguments or of words.
    return None if ", " in line and delimiter == "," else (delimiter, len(cells), column)


def _is_password(value: str) -> bool:
    if not 4 <= len(value) <= 128 or " " in value:
        return False
    return value.isdecimal() or is_made_up_password(value) or is_chosen_word(value)


def sweep(text: str) -> Iterator[Finding]:
    for hint in _HINTS:
        end = 0
        while (position := text.find(hint, end)) >= 0:
            end = _line_end(text, position)
            layout = _layout(text[text.rfind("\n", 0, position) + 1 : end])
            while layout and end < len(text):
                delimiter, width, column = layout
                cells = text[end + 1 : _line_end(text, end + 1)].split(delimiter)
                # Sheets drop a row's empty last cells; in a comma-separated row, an extra comma shifts the columns.
                if not max(column, 1) < len(cells) <= width:
                    break
                if _is_password(value := cells[column].strip(_PADDING)):
                    start = end + 1 + sum(map(len, cells[:column])) + column + cells[column].index(value)
                    yield Finding(CREDENTIAL, start, start + len(value))
                end = _line_end(text, end + 1)
