"""Which part of a cell is secret, given what its column holds."""

import re
from collections.abc import Iterator, Sequence

from ai_workspace.sensitive.headings import Holds
from ai_workspace.sensitive.numbers import is_resident_number
from ai_workspace.sensitive.rows import Cell
from ai_workspace.sensitive.rule import CARD, CREDENTIAL, RESIDENT, Finding
from ai_workspace.sensitive.values import is_generated, is_literal, is_made_up_password

_NO_VALUE = re.compile(
    r"""[\W_]*|.{1,2}|\d{1,3}|x+|\[(?:masked|merged|not) [^\]]+\]|<[^<>]+>|\$\{.+\}|\{\{.+\}\}|\$(?-i:[A-Z_]+)
      | n/a|yes|none|null|true|false|tbd|same|ditto|sso|oauth2?|unknown|unset|empty|blank|required|optional|hidden
      | hashed|encrypted|expired|changed|disabled|enabled|string|text|(?:var)?char(?:\(\d+\))?|1password|bitwarden|vault
      | [가-힣]*(?:없음|있음|동일|상동|미정|필수|선택|모름|필요
                  |예정|완료|변경|문의|참조|전달|사용|인증서|로그인|설정|암호화|[함됨])""",
    re.VERBOSE | re.IGNORECASE,
)
_SENTENCE = re.compile(
    r"[가-힣]|\b(?:is|are|not?|to|the|in|as|by|see|ask|with|via|on|at|of|same|must)\b", re.IGNORECASE
)
_KEYPAD = re.compile(r"[*#]?\d{4,16}[*#!]{0,2}")
_ONE_MIXED_WORD = re.compile(r"(?=.*?[\d!#$%^&*]|.+@)[!-~]+(?<![,;:(])", re.ASCII)
_DIGITS_OR_SYMBOL = re.compile(r"\d{4}|[\w][!@#$*]")
_PAIR = re.compile(r"[^\s/]+ ?/ ?")
_DIGITS_ONLY = {Holds.PIN: re.compile(r"\d{4,8}"), Holds.CARD_CODE: re.compile(r"\d{3,4}")}
_RESIDENT = re.compile(r"(?<![\d,.-])(?:\d{3,6} ?[- ] ?\d{7}|\d{10,13}(?:\.0)?|\d{1,3}(?:,\d{3}){3,4})(?![\d,-])")
_SCIENTIFIC = re.compile(r"\d\.\d{6,15}[eE]\+?1[0-5]")
_BIRTH_HALF, _SERIAL_HALF = re.compile(r"\d{3,6} ?-?"), re.compile(r"-? ?\d{7}")
_CARD = re.compile(r"(?<!\d)\d(?:[ .-]?\d){12,18}(?!\d)")
_CARD_QUARTER = re.compile(r"\d{1,4}")


def looks_like_a_password(value: str) -> bool:
    """Even with no heading to say so."""
    return bool(_KEYPAD.fullmatch(value) or (_ONE_MIXED_WORD.fullmatch(value) and is_made_up_password(value)))


def secrets_in(cells: Sequence[Cell], column: int, holds: Holds, *, certain: bool) -> Iterator[Finding]:
    """Unless the heading is `certain` to be one, a value must also look the part."""
    cell = cells[column]
    match holds:
        case Holds.RESIDENT:
            yield from _resident_numbers(cells[column : column + 3])
        case Holds.CARD:
            yield from _card_numbers(cells[column : column + 4])
        case Holds.LOGIN_PAIR if account := _PAIR.match(cell.text):
            password = Cell(cell.text[account.end() :], cell.start + account.end())
            yield from secrets_in([password], 0, Holds.PASSWORD, certain=certain)
        case _ if _is_credential(cell.text, holds, certain):
            yield Finding(CREDENTIAL, cell.start, cell.end)


def _is_credential(value: str, holds: Holds, certain: bool) -> bool:
    if holds in _DIGITS_ONLY:
        return bool(_DIGITS_ONLY[holds].fullmatch(value))
    if holds is Holds.TOKEN:
        return value.isascii() and " " not in value and is_generated(value) and is_literal(value)
    if holds is Holds.OTHER_NUMBER or _NO_VALUE.fullmatch(value):
        return False
    if not certain:
        return looks_like_a_password(value)
    if " " in value and _SENTENCE.search(value):
        return any(looks_like_a_password(word) or _DIGITS_OR_SYMBOL.search(word) for word in value.split())
    return True


def _resident_numbers(cells: Sequence[Cell]) -> Iterator[Finding]:
    first, *rest = cells
    serial = next((cell for cell in rest if cell.text not in ("", "-")), None)
    if _BIRTH_HALF.fullmatch(first.text) and serial and _SERIAL_HALF.fullmatch(serial.text):
        yield from (Finding(RESIDENT, half.start, half.end) for half in (first, serial))
    elif _SERIAL_HALF.fullmatch(first.text) or _SCIENTIFIC.fullmatch(first.text):
        yield Finding(RESIDENT, first.start, first.end)
    else:
        for number in _RESIDENT.finditer(first.text):
            if is_resident_number(number[0].removesuffix(".0")):
                yield Finding(RESIDENT, first.start + number.start(), first.start + number.end())


def _card_numbers(cells: Sequence[Cell]) -> Iterator[Finding]:
    first = cells[0]
    if len(first.text) == len(cells) == 4 and all(_CARD_QUARTER.fullmatch(cell.text) for cell in cells):
        yield from (Finding(CARD, cell.start, cell.end) for cell in cells)
    elif _SCIENTIFIC.fullmatch(first.text):
        yield Finding(CARD, first.start, first.end)
    else:
        for number in _CARD.finditer(first.text):
            yield Finding(CARD, first.start + number.start(), first.start + number.end())
