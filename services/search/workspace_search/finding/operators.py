"""`"A phrase"` and `-word` in a query. No I/O."""

import re
import unicodedata
from dataclasses import dataclass

_MOST = 8
# A mark after a digit is an inch mark. `-rf`, `--force` and `-300` are a flag or a number, and are searched for.
_OPERATOR = re.compile(
    r"""(?<![^\s(])(?: (?P<not>-)?["“](?P<phrase>[^"“”]*[^\W_][^"“”]*)["”]
                     | -(?P<word>[A-Za-z]\w\w\S*|[^\W\x00-\x7f]\S*|(?:19|20)\d\d(?!\S)) )""",
    re.VERBOSE,
)


@dataclass(frozen=True)
class Parsed:
    # What is searched for: the query without its marks and without what it excludes.
    text: str
    phrases: tuple[str, ...] = ()
    excluded_words: tuple[str, ...] = ()
    excluded_phrases: tuple[str, ...] = ()


def parse(query: str) -> Parsed:
    found = list(_OPERATOR.finditer(query))[:_MOST]
    text = _OPERATOR.sub(lambda each: "" if each["not"] or each["word"] else each["phrase"], query, _MOST)
    if not any(map(str.isalnum, text)):
        # There would be nothing to exclude from.
        return Parsed(query)
    return Parsed(
        " ".join(text.split()),
        tuple(each["phrase"] for each in found if each["phrase"] and not each["not"]),
        tuple(each["word"] for each in found if each["word"]),
        tuple(each["phrase"] for each in found if each["not"]),
    )


def stands_in(phrase: str, text: str) -> bool:
    """Whatever the case and the line breaks. A Korean particle may follow, but no other letter or digit."""
    wanted = _plain(phrase).split()
    before = r"(?<![a-z0-9])(?<!\d[.,])" if wanted[0][0].isascii() and wanted[0][0].isalnum() else ""
    after = r"(?![a-z0-9])(?!(?<=\d)[.,]\d)" if wanted[-1][-1].isascii() and wanted[-1][-1].isalnum() else ""
    return bool(re.search(before + r"\s+".join(map(re.escape, wanted)) + after, _plain(text)))


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().replace("’", "'")
