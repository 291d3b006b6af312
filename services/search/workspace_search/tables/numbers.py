"""Reads a cell as the number that it shows."""

import re
import unicodedata
from decimal import Context, Decimal
from typing import NamedTuple

_CURRENCIES = {"원": "KRW", "₩": "KRW", "\\": "KRW", "$": "USD", "US$": "USD", "달러": "USD", "€": "EUR", "£": "GBP"}
_CODES = "KRW|USD|EUR|JPY|CNY|GBP|CHF|CAD|AUD|INR|SGD|HKD|VND"
# Not 월, 년, 호 or 층: those make names.
_MEASURES = "개|명|건|회|대|매|장|권|식|부|병|톤|평|점|개월|시간|박스|세트|(?i:ea|pcs|sets?|box|kg|km|ml|hrs?)|m2|g|m|L"
_FIGURE = re.compile(
    rf"(?P<before>[-+△]?) ?(?P<currency>(?:US|[A-Z])?\$|[₩\\€£¥₹]|{_CODES}|금)? ?(?P<sign>[-+(]?) ?"
    rf"(?P<digits>[.,]?\d(?:[\d.,' 십백천만억조]*?)(?:[eE][-+]\d\d?)?) ?"
    rf"(?P<unit>%|원|엔|달러|[€£$¥₩]|{_CODES}|{_MEASURES})?정?(?P<after>[-)]?)"
)
_WITH_POINT = re.compile(
    r"(?:\d*|[1-9]\d{0,2}(?:,\d{3})+|[1-9]\d{0,2}(?:[ ']\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.\d*)?(?:[eE][-+]\d+)?"
)
COMMON = re.compile(r"(-?[1-9]\d{0,2}(?:,\d{3}){1,5}|-?[1-9]\d{0,14}|0)(원?)", re.ASCII)
_CODE = re.compile(r"0\d+|\d{16,}|\+\d{9,}", re.ASCII)
_ASIDE = re.compile(r"~~.*?~~|\^\d+\)?$|(?<=\d\))\*+$|(?<=\d)\*+$")
_SWAPPED = str.maketrans(",.", ".,")
_PLAIN_SIGNS = str.maketrans("−–‒’", "---'")
_SMALL = {"십": 10, "백": 100, "천": 1000}
_LARGE = {"만": 10**4, "억": 10**8, "조": 10**12}
_MOST_DIGITS = 22
# A workbook stores binary fractions, and Excel shows them to 15 digits.
_AS_EXCEL = Context(prec=15)
MOST_DECIMALS = 15


class Number(NamedTuple):
    """`digits` is plain, as in -1234.50."""

    digits: str
    unit: str = ""


def is_code(cell: str) -> bool:
    """Digits that name something, such as 00742."""
    return bool(_CODE.fullmatch(cell))


def read_number(cell: str, *, decimal_comma: bool = False) -> Number | None:
    if not decimal_comma and (common := COMMON.fullmatch(cell)):
        return Number(common[1].replace(",", ""), common[2] and "KRW")
    if len(cell) > 80:
        return None
    text = (
        unicodedata.normalize("NFKC", _ASIDE.sub("", re.sub("[¹²³]+$", "", cell))).translate(_PLAIN_SIGNS).strip("' ")
    )
    bracketed = text.startswith("(") and text.endswith(")")
    found = _FIGURE.fullmatch(text[1:-1].strip() if bracketed else text)
    if not found or (found["sign"] == "(") != (found["after"] == ")"):
        return None
    value = _value(found["digits"].translate(_SWAPPED) if decimal_comma else found["digits"])
    if value is None or value.adjusted() >= _MOST_DIGITS:
        return None
    unit = found["unit"] or (found["currency"] or "").removeprefix("금")
    if unit == "%":
        value = value.scaleb(-2)
    # A dash after a currency only closes the amount: ₩1,000- on a receipt.
    closing_minus = found["after"] == "-" and not found["currency"]
    if bracketed or closing_minus or found["before"] in ("-", "△") or found["sign"] in ("-", "("):
        value = -value
    return Number(_plain(value), _CURRENCIES.get(unit, unit))


def stored_number(cell: str, stored: str) -> Number | None:
    """The unrounded value behind a workbook's cell, unless its format makes it a date or a code."""
    plain = cell.replace(",", "").removesuffix("원")
    if plain == stored and len(stored) <= MOST_DECIMALS and "e" not in stored.lower():
        return Number(stored, "KRW" if cell.endswith("원") else "")
    if "~~" in cell or is_code(cell):
        return None
    value, shown = _AS_EXCEL.create_decimal(stored), read_number(cell)
    if not value.is_finite() or value.adjusted() >= _MOST_DIGITS:
        return None
    if shown or _shows_with_a_word(cell, value):
        return Number(_plain(value.normalize()), shown.unit if shown else "")
    return None


def _shows_with_a_word(cell: str, value: Decimal) -> bool:
    figures = re.findall(r"\d[\d,.]*", cell)
    if not figures:
        return not value
    shown = read_number(figures[0]) if len(figures) == 1 and not cell.endswith(("년", "월", "호", "층")) else None
    return shown is not None and abs(Decimal(shown.digits) - abs(value)) < 1


def _value(digits: str) -> Decimal | None:
    if re.search("[십백천만억조]", digits):
        return _korean_value(digits.replace(" ", ""))
    digits = digits.strip()
    if not _WITH_POINT.fullmatch(digits) or not digits.strip("."):
        return None
    return Decimal(re.sub("[,' ]", "", digits))


def _korean_value(text: str) -> Decimal | None:
    """As in 1억 2천만 or 1,250백만."""
    total = group = Decimal(0)
    for figure, name in re.findall("([^십백천만억조]*)([십백천만억조]|$)", text):
        value = _value(figure) if figure else Decimal(name in _SMALL)
        if value is None:
            return None
        group += value * _SMALL.get(name, 1)
        if name in _LARGE:
            total, group = total + group * _LARGE[name], Decimal(0)
    return (total + group).normalize()


def _plain(value: Decimal) -> str:
    text = f"{value:f}"
    return f"{value:.{MOST_DECIMALS}f}" if len(text.partition(".")[2]) > MOST_DECIMALS else text
