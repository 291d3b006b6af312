"""A spreadsheet's number as its format displays it: 0.15 as 15%, 1250000 as 1,250,000원, 46097 as a date."""

import functools
import operator
import re
from collections import Counter
from collections.abc import Callable
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction

from .date_format import format_date

# The formats that a workbook names by number. Those that follow the reader's locale are given in ISO order.
BUILT_IN = {
    1: "0",
    2: "0.00",
    3: "#,##0",
    4: "#,##0.00",
    9: "0%",
    10: "0.00%",
    11: "0.00E+00",
    12: "# ?/?",
    13: "# ??/??",
    15: "d-mmm-yy",
    16: "d-mmm",
    17: "mmm-yy",
    18: "h:mm AM/PM",
    19: "h:mm:ss AM/PM",
    20: "h:mm",
    21: "h:mm:ss",
    22: "yyyy-mm-dd h:mm",
    32: "h:mm",
    33: "h:mm:ss",
    45: "mm:ss",
    46: "[h]:mm:ss",
    47: "mm:ss.0",
    48: "##0.0E+0",
    **dict.fromkeys((14, 27, 28, 29, 30, 31, 34, 35, 36, *range(50, 59)), "yyyy-mm-dd"),
    **dict.fromkeys((5, 6, 37, 38, 41, 42), "#,##0"),
    **dict.fromkeys((7, 8, 39, 40, 43, 44), "#,##0.00"),
}

_TOKEN = re.compile(
    r'"[^"]*"?|[\\_*].|\[[^\]]*\]|general|g/표준|am/pm|a/p|e[+-]|y+|m+|d+|h+|s+|a{3,4}|.',
    re.IGNORECASE | re.ASCII | re.DOTALL,
)
_DATE = re.compile(r"y+|m+|d+|h+|s+|a{3,4}|am/pm|a/p|\[(h+|m+|s+)\]", re.IGNORECASE | re.ASCII)
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=) *(-?[\d.]+)\]")
_SIGN = re.compile(r"[-−(△▲▼▽]")
_COMPARE = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "<>": operator.ne,
}
_DIGITS = ("0", "#", "?")
_WIDE = Context(prec=400, rounding=ROUND_HALF_UP)

Render = Callable[[float], str]


@functools.lru_cache(maxsize=8192)  # Dates, prices and quantities repeat down a sheet.
def format_number(stored: str | float, code: str, *, from_1904: bool = False) -> str:
    """A value that its format hides, or cannot show, is given plainly: it is still in the sheet."""
    try:
        value = float(stored)
    except ValueError:
        return str(stored)
    try:
        return _compile(code, from_1904)(value).strip() or _general(value)
    except (ArithmeticError, ValueError):
        return _general(value)


def _general(value: float) -> str:
    text = f"{value:.15g}"  # The digits that a spreadsheet keeps, without binary noise.
    return f"{Decimal(text):f}" if "e" in text and 1e-10 < abs(value) < 1e21 else text


@functools.lru_cache(maxsize=1024)
def _compile(code: str, from_1904: bool) -> Render:
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(code):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    sections = [tokens for tokens in sections[:3] if "@" not in tokens]
    if not code or not sections:
        return _general
    renders = [_section(tokens, from_1904) for tokens in sections]
    conditions = [next(filter(None, map(_CONDITION.fullmatch, tokens)), None) for tokens in sections]
    conditional = any(conditions)
    # A negative section that differs only by colour shows no sign, and text has no colour.
    # What the first section has too, such as the bracket of "원(VAT)", is no sign.
    marks = [Counter(_SIGN.findall(_text(tokens))) for tokens in sections]
    signed = [bool(each - marks[0]) for each in marks]

    def render(value: float) -> str:
        if conditional:
            fits = (not test or _COMPARE[test[1]](value, float(test[2])) for test in conditions)
            index = next((number for number, fit in enumerate(fits) if fit), None)
            if index is None:
                return ""
        else:
            index = 1 if value < 0 and len(renders) > 1 else 2 if value == 0 and len(renders) > 2 else 0
        text = renders[index](abs(value)).strip()
        return f"-{text}" if value < 0 and text and not (signed[index] or (index and text[0] == "-")) else text

    return render


def _literal(token: str) -> str:
    if token[0] == '"':
        return token.strip('"')
    if token[0] == "[":
        return token[2:-1].partition("-")[0] if token.startswith("[$") else ""  # [$₩-412], or a colour.
    if len(token) == 2 and token[0] in "\\_*":
        return token[1] if token[0] == "\\" else ""  # The others are padding.
    return token


def _section(tokens: list[str], from_1904: bool) -> Render:
    general = [token.lower() in ("general", "g/표준") for token in tokens]
    if any(general):
        before, after = tokens[: general.index(True)], tokens[general.index(True) + 1 :]
        return lambda value: _text(before) + _general(value) + _text(after)
    if any(map(_DATE.fullmatch, tokens)):
        if any(token.lower() in ("[$-f800]", "[$-x-sysdate]") for token in tokens):
            tokens = ["yyyy", "-", "mm", "-", "dd"]  # "The system's long date", whatever the code after it says.
        parts = [(token.lower(), "") if _DATE.fullmatch(token) else ("", _literal(token)) for token in tokens]
        korean = any(re.search(r"412\]|ko-KR|[가-힣]", token) for token in tokens)
        return lambda value: format_date(value, parts, from_1904=from_1904, korean=korean)
    slots = [index for index, token in enumerate(tokens) if token in _DIGITS]
    if not slots:
        return lambda value: _text(tokens)
    if "/" in tokens[slots[0] :] and "?" in tokens:
        return _fraction(tokens, slots)
    if any(token.lower() in ("e+", "e-") for token in tokens):
        places = sum(token in _DIGITS for token in re.split("[eE]", "".join(tokens).partition(".")[2])[0])
        return lambda value: f"{value:.{places}E}"
    return _decimal(tokens, slots)


def _text(tokens: list[str]) -> str:
    return "".join(map(_literal, tokens))


def _fraction(tokens: list[str], slots: list[int]) -> Render:
    denominator = re.match(r"[\d?#]*", "".join(tokens[tokens.index("/") + 1 :]))
    digits = denominator[0] if denominator else ""
    before, after = _text(tokens[: slots[0]]), _text(tokens[tokens.index("/") + 1 + len(digits) :])

    def render(value: float) -> str:
        fixed = int(digits) if digits.isdigit() else 0
        near = (
            Fraction(round(value * fixed), fixed) if fixed else Fraction(value).limit_denominator(10 ** len(digits) - 1)
        )
        whole, part = divmod(near, 1)
        return before + (f"{whole or ''} {part}".strip() if part else str(whole)) + after

    return render


def _decimal(tokens: list[str], slots: list[int]) -> Render:
    point = tokens.index(".") if "." in tokens else len(tokens)
    commas = [index for index, token in enumerate(tokens) if token == "," and index > slots[0]]
    grouped = any(comma < slot < point for comma in commas for slot in slots)
    thousands = sum(not any(comma < slot and (slot < point or comma > point) for slot in slots) for comma in commas)
    shift = 2 * tokens.count("%") - 3 * thousands
    whole = [token for index, token in enumerate(tokens[:point]) if index not in commas]
    fraction = [token for index, token in enumerate(tokens) if index > point and index not in commas]
    places = [token for token in fraction if token in _DIGITS]
    required = len("".join(places).rstrip("#?"))
    width = len("".join(token for token in whole if token in _DIGITS).lstrip("#?"))
    step = Decimal(1).scaleb(-len(places))
    whole_slots = [index for index, token in enumerate(whole) if token in _DIGITS] or [len(whole)]
    before, after = _text(whole[: whole_slots[0]]), _text(whole[whole_slots[-1] + 1 :])
    pattern = whole[whole_slots[0] : whole_slots[-1] + 1]
    plain = all(token in _DIGITS for token in pattern)
    suffix = _text([token for token in fraction if token not in _DIGITS])
    is_whole_amount = plain and grouped and not places and not shift and width <= 1

    def render(value: float) -> str:
        if is_whole_amount and 0 < value < 1e15 and value.is_integer():  # The usual case, without Decimal's cost.
            return f"{before}{int(value):,}{after}{suffix}"
        rounded = _WIDE.quantize(Decimal(f"{value:.15g}").scaleb(shift), step)
        digits, _, decimals = f"{rounded:f}".partition(".")
        digits = digits.lstrip("0").zfill(width)
        decimals = decimals.rstrip("0").ljust(required, "0")
        if not plain:
            digits = _fill(pattern, digits.lstrip("0"))
        elif grouped and digits:
            digits = f"{int(digits):,}"
        return before + digits + after + (f".{decimals}" if decimals else "") + suffix

    return render


def _fill(pattern: list[str], digits: str) -> str:
    """Digits set from the right into a pattern such as 000-0000-0000."""
    parts = []
    for token in reversed(pattern):
        if token in _DIGITS:
            parts.append(digits[-1:] or token.strip("#?"))
            digits = digits[:-1]
        else:
            parts.append(_literal(token))
    return digits + "".join(reversed(parts))
