"""Card numbers and Korean resident numbers, told apart from amounts, order numbers and rows of figures."""

import re
from collections.abc import Callable, Iterator

from ai_workspace.sensitive.rule import CARD, RESIDENT, Finding, Span, before, pattern_rule, spellings

# The sweep reads a copy with one byte for each character: "0" for a digit, "a" for a letter, "-" for a separator.
# There the pattern starts with a literal, which is many times faster to find than a class of characters.
_SHAPES = bytes(
    ord("0" if char.isdigit() else "a" if char.isalpha() else "-" if char in "- " else "?")
    for char in map(chr, range(256))
)
_CANDIDATE = re.compile(
    rb"0000(?<![0a]0000)(?:-0000-0000-0000(?:-000(?!0))??|-000000-00000?|00-{1,3}0000000|0{9,15}+)(?![0a])"
)
_BIRTH = r"\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])"
_RESIDENT = re.compile(rf"{_BIRTH}( ?- ?| |)[1-8]\d{{6}}")
_ISSUED = re.compile(
    r"(?:4\d{3}|5[1-5]\d\d|2[3-6]\d\d|22[2-9]\d|27[0-2]\d|35[2-8]\d|6011|6[245]\d\d|9[04]\d\d)\d{12}|3[47]\d{13}|3[068]\d{12}"
)
_OTHER_LABEL = re.compile(
    r"(?:(?<![a-z])(?:order|invoice|account|acct|tracking|serial|ref|reference|id|iban|imei|isbn|ean|barcode|sku|total"
    r"|amount|transaction|build|run|seed|ticket|policy|po|timestamp|migration)(?:[ _]?(?:number|no|id))?"
    r"|(?:주문|계좌|송장|법인 ?등록|법인|승인|거래|접수|관리|문서|계약|일련|증권|상품|예약) ?(?:번호|코드)?"
    r"|고객 ?번호|금액|합계|바코드)"
    r"""(?:은|는| is)?[ \t:=#."'|)]{0,6}\Z""",
    re.IGNORECASE,
)
_PART_BEFORE = re.compile(r"(?:[$\\€£¥#_]|\d\.|[A-Za-z\d][-/])\Z")
_PART_AFTER = re.compile(r"[.-]\d|_| ?(?:원(?!본|장)|KRW|USD|won\b|bytes\b|ns\b|%)")
_FIGURE_BEFORE, _FIGURE_AFTER = (
    re.compile(r"(?<![\d/.:-])\d{3,5} \Z"),
    re.compile(r" (?:\d{4,5}|\d{3} \d{3,5})(?![\d/-])"),
)
_CARD_MENTION = re.compile(r"(?:\bcard|카드)[^\n\t|]*\Z", re.IGNORECASE)
_RESIDENT_HEADING = re.compile(r"주민|외국인|[Rr]esident|RRN|rrn|jumin")
_TIMESTAMP_OR_BARCODE = ("1", "880", "97")
_DIGITS = re.compile(r"\d+")
_DOUBLED = bytes.maketrans(b"0123456789", b"0246813579")
_NEIGHBOURHOOD = 400
_WIDEST_TABLE = 3  # More numbers of one shape on a line are a list, not columns.


def _passes_luhn(digits: str) -> bool:
    raw = digits.encode()
    return (sum(raw[::-2]) + sum(raw[-2::-2].translate(_DOUBLED)) - ord("0") * len(raw)) % 10 == 0


def _digits(number: str) -> str:
    return number.replace("-", "").replace(" ", "")


def _is_card(number: str) -> bool:
    digits = _digits(number)
    return bool(_ISSUED.fullmatch(digits)) and _passes_luhn(digits)


def _has_resident_checksum(digits: str) -> bool:
    total = sum(int(digit) * (2 + place % 8) for place, digit in enumerate(digits[:12]))
    return (11 - total % 11) % 10 == int(digits[12])


def _is_company(digits: str) -> bool:
    """A company's registration number has the same shape: a registry office, 11 to 15 for its form, and a serial."""
    if not ("11" <= digits[:2] <= "29" and "11" <= digits[4:6] <= "15") or _has_resident_checksum(digits):
        return False
    total = sum(int(digit) * (1 + place % 2) for place, digit in enumerate(digits[:12]))
    return digits[6] not in "34" or -total % 10 == int(digits[12])


def is_resident_number(number: str) -> bool:
    """For one that is labelled so. A spreadsheet drops the zeros that start the birth years 2000 to 2009."""
    digits = _digits(number).replace(",", "")
    if len(digits) == 13:
        return not _is_company(digits)
    return bool(_RESIDENT.fullmatch(digits.zfill(13)))


def _is_something_else(text: str, start: int, end: int) -> bool:
    return bool(
        _PART_AFTER.match(text, end)
        or _PART_BEFORE.search(before(text, start, 2))
        or _OTHER_LABEL.search(before(text, start, 26))
    )


def _is_outvoted(text: str, shapes: bytes, start: int, end: int, passes: Callable[[str], object]) -> bool:
    """One number in ten passes a checksum by chance. In a column of real ones, the neighbours pass too."""
    first, last = max(0, start - _NEIGHBOURHOOD), end + _NEIGHBOURHOOD
    lines: list[list[Span]] = [[]]
    for other in _CANDIDATE.finditer(shapes, first, last):
        if other[0] == shapes[start:end]:
            if lines[-1] and text.find("\n", lines[-1][-1][1], other.start()) >= 0:
                lines.append([])
            lines[-1].append(other.span())
    own = next((line for line in lines if (start, end) in line), [(start, end)])
    column = own.index((start, end))
    voters = own if len(own) > _WIDEST_TABLE else [line[column] for line in lines if column < len(line)]
    return sum(1 if passes(text[left:right]) else -1 for left, right in voters) < 0


def _card_stands_at(text: str, shapes: bytes, start: int, end: int) -> bool:
    number = text[start:end]
    if not _is_card(number) or ("-" in number and " " in number) or _is_something_else(text, start, end):
        return False
    if " " in number and (_FIGURE_BEFORE.search(before(text, start, 7)) or _FIGURE_AFTER.match(text, end)):
        return False
    if not number.isdecimal() and _CARD_MENTION.search(before(text, start, 60)):
        return True
    return not _is_outvoted(text, shapes, start, end, _is_card)


def _resident_stands_at(text: str, shapes: bytes, start: int, end: int) -> bool:
    match = _RESIDENT.fullmatch(text, start, end)
    if not match:
        return False
    if "-" in match[1]:  # Numbers issued since October 2020 have no checksum.
        return not _is_company(_digits(match[0])) and not _is_something_else(text, start, end)
    digits = _digits(match[0])
    if not _has_resident_checksum(digits) or _is_something_else(text, start, end):
        return False
    if (match[1] or digits.startswith(_TIMESTAMP_OR_BARCODE)) and not _RESIDENT_HEADING.search(
        before(text, start, _NEIGHBOURHOOD)
    ):
        return False
    return not _is_outvoted(
        text, shapes, start, end, lambda other: _RESIDENT.fullmatch(other) and _has_resident_checksum(_digits(other))
    )


def sweep(text: str) -> Iterator[Finding]:
    """Numbers that no label announces."""
    shapes = text.encode("ascii", "replace").translate(_SHAPES)
    for candidate in _CANDIDATE.finditer(shapes):
        start, end = candidate.span()
        if _resident_stands_at(text, shapes, start, end):
            yield Finding(RESIDENT, start, end)
        elif _card_stands_at(text, shapes, start, end):
            yield Finding(CARD, start, end)


_LABEL_END = r"""(?:은|는|이|가| is)?[ \t:=#."'|()*]{0,8}+"""
_RESIDENT_WORDS = spellings("주민", "외국인", "resident", "rrn")
_RESIDENT_LABEL = r"(?:(?:주민|외국인) ?(?:등록)? ?(?:번호)?|resident(?: registration)?[ _](?:number|no|id)|rrn)"
_CARD_NUMBER = (
    r"(?P<value>\d{4}(?P<gap> - |[ .-]|)(?:\d{4}(?P=gap)\d{4}(?P=gap)\d{4}(?:\d{3})?|\d{6}(?P=gap)\d{4,5}))(?!\d)"
)

# After a label a number needs less proof: a mistyped card number still gives most of the card away.
RULES = (
    pattern_rule(
        CARD, spellings("card", "카드"), rf"(?i)(?:card[ _]?(?:number|no)|카드 ?번호){_LABEL_END}{_CARD_NUMBER}"
    ),
    # A form's four boxes. After "card" alone, such cells are as likely a row of amounts.
    pattern_rule(
        CARD,
        spellings("card", "카드"),
        rf"(?i)(?:card[ _]?(?:number|no)|카드 ?번호){_LABEL_END}(?P<value>\d{{4}}(?: \| (?:- \| )?\d{{4}}){{3}})(?!\d)",
    ),
    pattern_rule(
        CARD,
        spellings("card", "카드", "visa", "amex"),
        rf"(?i)(?:card|카드|visa|amex){_LABEL_END}{_CARD_NUMBER}",
        lambda number: "-" in number or _passes_luhn("".join(_DIGITS.findall(number))),
    ),
    pattern_rule(
        RESIDENT,
        _RESIDENT_WORDS,
        rf"(?i){_RESIDENT_LABEL}{_LABEL_END}"
        r"(?P<value>\d{6}(?:[ \t|]{0,3}-[ \t|]{0,3}\d{7}|[ \t|]{0,3}[1-8]\d{6})|\d(?: \| [\d-]){12,13})(?!\d)",
    ),
    pattern_rule(
        RESIDENT,
        _RESIDENT_WORDS,
        rf"(?i){_RESIDENT_LABEL}{_LABEL_END}(?P<value>\d{{3,5}}-?\d{{7}})(?!\d)",
        is_resident_number,
    ),
    pattern_rule(
        RESIDENT, _RESIDENT_WORDS, rf"(?i){_RESIDENT_LABEL} ?[뒤뒷] ?7?자리{_LABEL_END}(?P<value>[1-8]\d{{6}})(?!\d)"
    ),
)
