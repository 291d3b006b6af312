"""Turns text into index terms: stems for spaced scripts, bigrams for Hangul and unspaced ones, numbers as written."""

import unicodedata
from collections.abc import Container
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, pairwise

import regex

from ai_workspace.text import english, korean

# Raise this when any text would give other terms. The services then rebuild their indexes at start.
ANALYSER_VERSION = 1

_MAX_TERM_LENGTH = 40
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_LETTER = rf"[[\p{{L}}\p{{M}}]--[\p{{Hangul}}{_UNSPACED}]]"
_NUMBER = r"\d{1,3}(?:,\d{3})+(?!\d)(?:\.\d+)?|\d+(?:\.\d+)+"
_TOKEN = regex.compile(rf"(?V1)\p{{Hangul}}+|[{_UNSPACED}]+|{_NUMBER}|(?:{_LETTER}|(?!{_NUMBER})\d+)+")
_HANGUL = regex.compile(r"\p{Hangul}")
_UNSPACED_RUN = regex.compile(f"[{_UNSPACED}]")
_NAME_AND_NUMBER = regex.compile(r"(\D{2,})(\d+)|(\d+)(\D{2,})")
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


def analyse(text: str) -> list[str]:
    """The terms of a text, in order and with repeats."""
    return list(chain.from_iterable(map(_terms, _tokens(text))))


def query_words(query: str) -> list[Word]:
    """The distinct words of a query that carry meaning."""
    words = (_word(token) for token in _tokens(query))
    return list({word.terms: word for word in words if word.terms}.values())


def _tokens(text: str) -> list[str]:
    return _TOKEN.findall(_INVISIBLE.sub("", unicodedata.normalize("NFKC", text)))


def _word(token: str) -> Word:
    terms = _terms(token)
    if not _HANGUL.match(token):
        return Word(token.casefold(), terms, _bigrams(token) if _UNSPACED_RUN.match(token) else terms)
    return Word(token, terms, _bigrams(korean.without_suffix(token)))


@lru_cache(maxsize=20_000)
def _terms(token: str) -> tuple[str, ...]:
    if _HANGUL.match(token):
        if token in korean.PARTICLES:
            return ()
        # The first syllable lets 집 find 집에, which bigrams alone would miss.
        return (token[0], *_bigrams(token)) if len(token) > 1 else (token,)
    if _UNSPACED_RUN.match(token):
        return (*token, *_bigrams(token)) if len(token) > 1 else (token,)
    word = _fold(token)[:_MAX_TERM_LENGTH]
    if word in english.STOP_WORDS and token not in english.ACRONYMS:
        return ()
    if word.isalpha():
        return (english.stem(word),)
    if parts := _NAME_AND_NUMBER.fullmatch(word):
        return (word, *(english.stem(part) for part in parts.groups() if part))
    return (word.replace(",", "").removesuffix(".00"),)


def _bigrams(run: str) -> tuple[str, ...]:
    return tuple(first + second for first, second in pairwise(run)) or (run,)


def _fold(token: str) -> str:
    word = token.casefold()
    if word.isascii():
        return word
    bare = _ACCENTS.sub("", unicodedata.normalize("NFD", word))
    return unicodedata.normalize("NFC", bare).translate(_PLAIN_LETTERS)
