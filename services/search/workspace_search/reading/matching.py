"""Finds the places in a text that hold all the words of a query, matched as a search matches them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from ai_workspace.common.text import Word, analyse, query_words
from workspace_search.extraction import TableSpan
from workspace_search.reading.document import header_at

_MOST_WORDS = 16
# How far a place reaches to each side of a word.
_REACH = 220
_PHRASE = re.compile(r'(?<!\S)(-?)["“]([^"“”]+)["”]')
_UNWANTED = re.compile(r"(?<!\S)-[^\W\d]\S*")
_SENTENCE_END = re.compile(r"[.?!]\s|[。？！]")
_IN_WORDS = r"\d ?(?:[백천만억조]|thousand|[mb]illion|trillion)"
_SPACE = re.compile(r"\s")
_NOT_SPACE = re.compile(r"\S")

Span = tuple[int, int]


@dataclass(frozen=True)
class Wanted:
    """A word, or a phrase that must stand as written. `sign` is in any text that holds it, and quick to look for."""

    text: str
    sign: re.Pattern[str]
    word: Word | None = None

    @property
    def terms(self) -> list[str]:
        return [term for word in ([self.word] if self.word else query_words(self.text)) for term in word.core]

    def is_in(self, text: str) -> bool:
        return bool(self.sign.search(text)) and (self.word is None or self.word.found_in(analyse(text)))


def wanted_by(query: str) -> list[Wanted]:
    phrases = [text for minus, text in _PHRASE.findall(query) if not minus and text.strip()]
    words = query_words(_UNWANTED.sub(" ", _PHRASE.sub(" ", query)))
    wanted = [*map(_phrase, phrases), *(Wanted(word.text, _sign_of(word), word) for word in words)]
    # Symbols and words such as "not" are no terms, but can be looked for.
    return wanted[:_MOST_WORDS] or [_phrase(query)]


def places(text: str, wanted: list[Wanted], tables: list[TableSpan]) -> Iterator[Span]:
    """A place is a line or a sentence, with its neighbours where it needs them. A row has its header's words too."""
    headers = "\n".join({table.header for table in tables})
    leads = [each for each in wanted if not each.is_in(headers)] or wanted
    lead = min(leads, key=lambda each: len(each.sign.findall(text))) if len(leads) > 1 else leads[0]
    position = done = 0
    while found := lead.sign.search(text, position):
        start, position = _around(text, found.start(), found.end(), done)
        if not lead.is_in(text[start:position]):
            continue
        header = header_at(tables, found.start())
        missing = [each for each in wanted if each is not lead and not each.is_in(f"{header}\n{text[start:position]}")]
        options = _with_neighbours(text, start, position, done) if missing and not header else []
        wider = (span for span in options if all(each.is_in(text[span[0] : span[1]]) for each in missing))
        if place := next(wider, None) if missing else (start, position):
            position = done = place[1]
            yield place


def _phrase(text: str) -> Wanted:
    text = text.strip()
    before = r"(?<![a-z0-9])" if text[0].isascii() and text[0].isalnum() else ""
    after = r"(?![,.]?\d)" if text[-1].isdigit() else r"(?![a-z])" if text[-1].isascii() and text[-1].isalpha() else ""
    return Wanted(text, re.compile(before + r"\s*".join(map(re.escape, text.split())) + after, re.IGNORECASE))


def _sign_of(word: Word) -> re.Pattern[str]:
    signs = [re.escape(word.text)]
    for term in word.core:
        if term[0].isdigit():
            # A date is written in many ways after its year.
            signs.append(r"[^\w\n]?".join(re.sub(r"\D.*", "", term)[: 4 if len(term) == 8 else None]))
            signs += [_IN_WORDS] if len(term) > 3 else []
        else:
            # A stem can end in a letter that its word lacks.
            signs.append(re.escape(term[: max(2, len(term) - 2)]))
    return re.compile("|".join(signs), re.IGNORECASE)


def _around(text: str, start: int, end: int, floor: int) -> Span:
    """The line that holds this part, or of a long line, the sentences near it."""
    low, high = max(floor, start - _REACH), min(len(text), end + _REACH)
    if (left := text.rfind("\n", low, start) + 1 or low) == low > floor:
        found = _SENTENCE_END.search(text, low, start) or _SPACE.search(text, low, start)
        left = found.end() if found else low
    if (right := text.find("\n", end, high)) < 0:
        stops = [found.end() for found in _SENTENCE_END.finditer(text, end, high)]
        right = high if high == len(text) else stops[0] if stops else max(text.rfind(" ", end, high), 0) or high
    return left, right


def _with_neighbours(text: str, start: int, end: int, floor: int) -> list[Span]:
    low = max(floor, start - _REACH)
    before = low + len(text[low:start].rstrip())
    left = _around(text, before - 1, before, floor)[0] if before > low else start
    after = _NOT_SPACE.search(text, end, end + _REACH)
    right = _around(text, after.start(), after.end(), end)[1] if after else end
    return [(start, right), (left, end), (left, right)]
