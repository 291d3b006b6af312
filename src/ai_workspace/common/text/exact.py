"""Tells what must be found as it is written: numbers, identifiers and file names have no synonyms."""

import re

_FILE_NAME = re.compile(r"\S\.[A-Za-z]\w{0,4}$")
_CODE = re.compile(r"\d|[^\W_][_./\\:@]+[^\W_]|[a-z]{2}[A-Z]|[A-Z]{2}-[A-Z]|^--?[a-z]")
_UNIT = re.compile(r"(?i)won|krw|usd|eur|jpy|gbp|dollars?|euros?|yen|million|billion|[십백천만억조]*(?:원|달러|엔)?")
_SNAKE_CASE = re.compile(r"[^\W_]_[^\W_]")
_CODE_DIGITS = 6
_MAX_NAME_WORDS = 6
_QUOTES = "\"'`“”‘’"


def is_exact(query: str) -> bool:
    words = [word for word in query.split() if any(map(str.isalnum, word))]
    if len(words) <= _MAX_NAME_WORDS and _FILE_NAME.search(query.strip().strip(_QUOTES)):
        return True
    codes = [word for word in words if _CODE.search(word)]
    rest = [word for word in words if word not in codes and not (codes and _UNIT.fullmatch(word.strip(_QUOTES)))]
    return not rest


def has_code(query: str) -> bool:
    """A long number or an identifier, which a translation or a paraphrase would keep as it is."""
    return any(sum(map(str.isdigit, word)) >= _CODE_DIGITS or _SNAKE_CASE.search(word) for word in query.split())
