"""Numbers as people write them. Every way of writing one number gives the same first term."""

import re

_DECIMALS = r"(?:\.\d+)?"
_AMOUNT = "|".join(
    (
        rf"\d{{1,3}}(?:,\d{{3}})+(?!\d){_DECIMALS}",  # 2,200,000.50
        rf"\d{{1,2}}(?:,\d\d){{1,8}},\d{{3}}(?!\d){_DECIMALS}",  # 22,00,000
        rf"\d{{1,3}}(?:['’_]\d{{3}})+(?!\d){_DECIMALS}",  # 2'200'000
    )
)
_CONTINENTAL = r"[1-9]\d{0,2}(?:(?:\.\d{3}){1,6},\d{1,2}|(?:\.\d{3}){2,6})(?!\.?\d)"  # 2.200.000,50
_DATE = r"(?:19|20)\d\d(?:[-/]\d\d?[-/]\d\d?(?!-?\d)|\. ?\d\d?\. ?\d\d?(?!\.?\d)|년 ?\d\d?월 ?\d\d?일)"
# These may as well be several numbers, so their groups are terms too.
_SPACED = r"[1-9]\d{0,2}(?: \d{3}){1,6}(?![.,-]?\d)"  # 2 200 000
_HYPHENATED = r"\d{2,6}(?:-\d{2,8}){2,4}(?!\d)|\d{3,4}-\d{4}(?!\d)"  # 010-1234-5678, 1588-1234
_DOTTED = r"\d+(?:\.\d+)+"  # 3.14, 1.2.3

PATTERN = "|".join((_DATE, _AMOUNT, _CONTINENTAL, _SPACED, _HYPHENATED, _DOTTED))
# Thin and non-breaking spaces stand between the groups of one number, but normalising makes them plain ones.
NARROW_SPACE = re.compile(r"(?<=\d)[\u00a0\u2007\u2009\u202f](?=\d{3}(?!\d))")

_KINDS = re.compile(f"(?P<date>{_DATE})|(?P<amount>{_AMOUNT})|(?P<continental>{_CONTINENTAL})|(?P<dotted>{_DOTTED})")
_DIGITS = re.compile(r"\d+")
_SEPARATED = re.compile(PATTERN)


def is_separated(token: str) -> bool:
    return bool(_SEPARATED.fullmatch(token))


def terms(token: str) -> tuple[str, ...]:
    """The number without its separators, and then any parts of it that are worth finding alone."""
    groups = _DIGITS.findall(token)
    found = _KINDS.fullmatch(token)
    match found and found.lastgroup:
        case "date":
            year, month, day = groups
            parts = (*groups, str(int(month)), str(int(day)), *filter(str.isalpha, token))
            return (f"{year}{month:0>2}{day:0>2}", *dict.fromkeys(parts))
        case "amount":
            return (re.sub("[,'’_]", "", token).removesuffix(".00"),)
        case "continental":
            return (token.replace(".", "").replace(",", ".").removesuffix(".00"),)
        case "dotted":
            return (token.removesuffix(".00"),)
    return ("".join(groups), *groups)
