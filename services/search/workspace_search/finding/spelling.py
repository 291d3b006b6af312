"""Finds the indexed words that a misspelt or unfinished one may stand for. Numbers are never corrected."""

import string
import unicodedata

from rapidfuzz import process
from rapidfuzz.distance import OSA

from ai_workspace.common.server.database import Connection, one

_MOST = 20
_FIRST_SYLLABLE, _LAST_SYLLABLE = ord("가"), ord("힣")
_SYLLABLES_PER_CONSONANT = 588
_LAST_CHARACTER = "\U0010ffff"


def alternatives(connection: Connection, word: str) -> list[str]:
    """Likeliest first. `word` is in the form that `ai_workspace.common.text.spelling` gives."""
    if _FIRST_SYLLABLE <= ord(word[0]) <= _LAST_SYLLABLE:
        return _one_key_away(connection, word)
    found = [*_completions(connection, word), *_typos(connection, word)]
    return [each for each in dict.fromkeys(found) if each != word]


def _completions(connection: Connection, word: str) -> list[str]:
    # Three letters are more often a word of their own: tax is not taxi.
    if len(word) < 4:
        return []
    rows = connection.execute(
        "SELECT word FROM spellings WHERE word > %s AND word < %s ORDER BY files DESC, word LIMIT %s",
        [word, word + _LAST_CHARACTER, _MOST],
    )
    return [row["word"] for row in rows]


def _typos(connection: Connection, word: str) -> list[str]:
    if len(word) < 5:
        return []
    edits = 1 if len(word) < 9 else 2
    nearby = _between(connection, word[0], word[0] + _LAST_CHARACTER, len(word) - edits, len(word) + edits)
    # A slip at the first letter is rare, and in a short word makes another word: light, night, right.
    first_letter = [word[1] + word[0] + word[2:]]
    if len(word) >= 7:
        first_letter += [word[1:], *(letter + rest for letter in string.ascii_lowercase for rest in (word, word[1:]))]
    rows = connection.execute("SELECT word FROM spellings WHERE word = ANY(%s)", [first_letter])
    nearby += [row["word"] for row in rows]
    return [found[0] for found in process.extract(word, nearby, scorer=OSA.distance, score_cutoff=edits, limit=_MOST)]


def _one_key_away(connection: Connection, word: str) -> list[str]:
    """Korean is typed a letter at a time, so 견젹서 is one slip from 견적서. Bigrams already find prefixes."""
    first = ord(word[0]) - (ord(word[0]) - _FIRST_SYLLABLE) % _SYLLABLES_PER_CONSONANT
    nearby = _between(connection, chr(first), chr(first + _SYLLABLES_PER_CONSONANT), len(word), len(word))
    found = process.extract(word, nearby, processor=_letters, scorer=OSA.distance, score_cutoff=1, limit=_MOST)
    return [each[0] for each in found if each[0] != word]


def _letters(word: str) -> str:
    return unicodedata.normalize("NFD", word)


def _between(connection: Connection, low: str, high: str, shortest: int, longest: int) -> list[str]:
    query = """SELECT coalesce(string_agg(word, ' '), '') AS words FROM spellings
               WHERE word >= %s AND word < %s AND length(word) BETWEEN %s AND %s"""
    return str(one(connection.execute(query, [low, high, shortest, longest]))["words"]).split()
