"""Turns text into index terms: stems for spaced scripts, bigrams for Hangul and unspaced ones, numbers as written."""

import unicodedata
from collections import Counter
from collections.abc import Container
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import regex

from ai_workspace.common.text import amounts, english, korean, numbers

# Raise this when any text would give other terms. The services then rebuild their indexes at start.
ANALYSER_VERSION = 2

_MAX_TERM_LENGTH = 40
# The caches count entries and not bytes. A longer token seldom comes again, and can have thousands of terms.
_MAX_CACHED_LENGTH = 20
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_LETTER = rf"[[\p{{L}}\p{{M}}]--[\p{{Hangul}}{_UNSPACED}]]"
_NUMBER = rf"(?:{amounts.PATTERN}|(?=\d+[-/.,'’_ 년])(?:{numbers.PATTERN}))"
_TOKEN = regex.compile(
    rf"(?V1)\p{{Hangul}}+|[{_UNSPACED}]+|{_NUMBER}|(?:{_LETTER}+|(?!{_NUMBER})\d+)+",
)
_HANGUL = regex.compile(r"\p{Hangul}")
_UNSPACED_RUN = regex.compile(f"[{_UNSPACED}]")
_NAME_AND_NUMBER = regex.compile(r"(\D{2,})(\d+)|(\d+)(\D{2,})")
_JOINED_WORDS = regex.compile(r"[a-z][A-Z]|[A-Z]{2}[a-z]{2}")
_JOINED_WORD = regex.compile(r"[A-Z]{2,}(?![a-z])|[A-Z]?[a-z]+")
_ACCENTS = regex.compile(r"(?<=[\p{Latin}\p{Greek}])\p{Mn}+|(?<=[\p{Arabic}\p{Hebrew}])\p{Mn}+")
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "æ": "ae", "œ": "oe", "ı": "i", "ё": "е"})
_INVISIBLE = regex.compile("[\u00ad\u2060\ufeff\u200c\u200d]")


@dataclass(frozen=True)
class Word:
    """One word of a query. `terms` are scored; `core` are those that remain without a Korean particle."""

    text: str
    terms: tuple[str, ...]
    core: tuple[str, ...]

    def found_in(self, terms: Container[str]) -> bool:
        """More than half of the core is enough, so that a compound finds its parts written apart."""
        return 2 * sum(term in terms for term in self.core) > len(self.core)

    def partly_in(self, terms: Container[str]) -> bool:
        """Also true for the first half of a compound (교육 for 교육비), and for all the groups of a number apart."""
        if self.found_in(terms):
            return True
        if self.text[0].isdigit():
            return len(self.terms) > 2 and all(term in terms for term in self.terms[1:] if term.isdigit())
        return self.core[0] in terms and 3 * sum(term in terms for term in self.core) >= len(self.core)


def analyse(text: str) -> list[str]:
    """The terms of a text, in order and with repeats."""
    terms: list[str] = []
    for token in _tokens(text):
        terms += _cached_terms(token) if len(token) <= _MAX_CACHED_LENGTH else _terms(token)
    return terms


def tally(text: str) -> tuple[dict[str, int], set[str]]:
    """How often each term occurs, and the words as they are spelt, against which a typo can be corrected."""
    counts: dict[str, int] = {}
    tokens = Counter(_tokens(text))
    for token, count in tokens.items():
        for term in _cached_terms(token) if len(token) <= _MAX_CACHED_LENGTH else _terms(token):
            counts[term] = counts.get(term, 0) + count
    return counts, set(filter(None, map(spelling, tokens)))


def spelling(token: str) -> str:
    """A word in the form in which typos are compared. Empty for one that is never corrected, such as a number."""
    return _cached_spelling(token) if len(token) <= _MAX_CACHED_LENGTH else _spelling(token)


def _spelling(token: str) -> str:
    if not token.isalpha() or _UNSPACED_RUN.match(token):
        return ""
    word = korean.without_suffix(token) if _HANGUL.match(token) else _fold(token)
    return word if 3 <= len(word) <= _MAX_TERM_LENGTH else ""


def query_words(query: str) -> list[Word]:
    """The distinct words of a query that carry meaning."""
    tokens = [token for before, token in pairwise(["", *_tokens(query)]) if not _is_currency(before, token)]
    words = (_cached_word(token) if len(token) <= _MAX_CACHED_LENGTH else _word(token) for token in tokens)
    return list({word.terms: word for word in words if word.terms}.values())


def clear_caches() -> None:
    """Frees what analysing many texts has left behind."""
    _cached_terms.cache_clear()
    _cached_spelling.cache_clear()


def _tokens(text: str) -> list[str]:
    if not text.isascii():
        if not unicodedata.is_normalized("NFKC", text):
            text = unicodedata.normalize("NFKC", numbers.NARROW_SPACE.sub("'", text))
        text = _INVISIBLE.sub("", text)
    tokens: list[str] = _TOKEN.findall(text)
    return tokens


def _is_currency(before: str, token: str) -> bool:
    """As a word of its own, the 원 of an amount would find every other amount."""
    return before[:1].isdigit() and token[0] == "원" and (token == "원" or token[1:] in korean.PARTICLES)


def _word(token: str) -> Word:
    """An amount or an identifier is looked for whole, although its parts find it too."""
    if amounts.is_sized(token):
        return Word(token, amounts.values(token), amounts.values(token))
    terms = _whole_terms(token)
    if numbers.is_separated(token):
        return Word(token, terms, terms[:1])
    if not _HANGUL.match(token):
        return Word(token.casefold(), terms, _bigrams(token) if _UNSPACED_RUN.match(token) else terms)
    return Word(token, terms, _bigrams(korean.without_suffix(token)))


def _terms(token: str) -> tuple[str, ...]:
    if amounts.is_sized(token):
        return (*amounts.values(token), *(term for part in amounts.parts(token) for term in _whole_terms(part)))
    return _whole_terms(token) + _joined_terms(token)


def _joined_terms(token: str) -> tuple[str, ...]:
    """The words of refreshAccessToken. A key or a hash has as many capitals, but its pieces are short."""
    if len(token) > _MAX_TERM_LENGTH or not _JOINED_WORDS.search(token):
        return ()
    words = _JOINED_WORD.findall(token)
    if len(token) < 3 * len(words) or sum(map(len, words)) < len(token) - 3:
        return ()
    return tuple(term for word in words if len(word) > 1 for term in _whole_terms(word))


def _whole_terms(token: str) -> tuple[str, ...]:
    if _HANGUL.match(token):
        if token in korean.PARTICLES:
            return ()
        # The first syllable lets 집 find 집에, which bigrams alone would miss.
        return (token[0], *_bigrams(token)) if len(token) > 1 else (token,)
    if _UNSPACED_RUN.match(token):
        return (*token, *_bigrams(token)) if len(token) > 1 else (token,)
    if not token.isalpha() and numbers.is_separated(token):
        return tuple(term[:_MAX_TERM_LENGTH] for term in numbers.terms(token))
    word = _fold(token)[:_MAX_TERM_LENGTH]
    if word in english.STOP_WORDS and token not in english.ACRONYMS:
        return ()
    if word.isalpha():
        return (english.stem(word),)
    if parts := _NAME_AND_NUMBER.fullmatch(word):
        return (word, *(english.stem(part) for part in parts.groups() if part))
    return (word,)


_cached_spelling = lru_cache(maxsize=20_000)(_spelling)
_cached_word = lru_cache(maxsize=5_000)(_word)
_cached_terms = lru_cache(maxsize=20_000)(_terms)


def _bigrams(run: str) -> tuple[str, ...]:
    return tuple(first + second for first, second in pairwise(run)) or (run,)


def _fold(token: str) -> str:
    word = token.casefold()
    if word.isascii():
        return word
    bare = _ACCENTS.sub("", unicodedata.normalize("NFD", word))
    return unicodedata.normalize("NFC", bare).translate(_PLAIN_LETTERS)
