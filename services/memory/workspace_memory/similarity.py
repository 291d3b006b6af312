"""Likeness between names and between texts. It only ever produces a hint or a search result, never a change."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache

from rapidfuzz import fuzz, process
from rapidfuzz.distance import OSA

from ai_workspace.common.text import analyse, query_words
from ai_workspace.common.text.korean import without_suffix
from workspace_memory.model.items import Item

_MIN_LIKENESS = 55
# Three syllables that start with a common surname, and do not end as the nouns of offices do.
_PERSON = re.compile(
    "[김이박최정강조윤장임한오서신권황안송류전홍고문양손배백허유남심노하곽성차주우구민][가-힣](?![서비료금표실부팀권안물품자세액량율률])[가-힣]"
)
_MARKS = re.compile(r"\d+|[+#]+")
# Under this many letters, one that differs makes another name: maria and mario, acme and acne.
_LONG_NAME = 8


def may_be_a_person(word: str) -> bool:
    return bool(_PERSON.fullmatch(word) or _PERSON.fullmatch(without_suffix(word)))


def misspelt_names(spellings: Mapping[str, str], names: Mapping[str, str]) -> dict[str, str]:
    """For each spelling that is a slip of the keys away from a name, that name's topic. A spelling has its words."""
    topics = {_letters(name): topic for name, topic in names.items()}
    found = {}
    for spelling, words in spellings.items():
        letters = _letters(spelling)
        slips = 0 if len(letters) < 4 else 1 if len(letters) < 10 else 2
        for name, _, _ in process.extract(letters, topics.keys(), scorer=OSA.distance, score_cutoff=slips):
            if not _are_siblings(spelling, words, unicodedata.normalize("NFC", name)):
                found[spelling] = topics[name]
                break
    return found


def siblings_among(spellings: Mapping[str, str], names: Iterable[str]) -> set[str]:
    """The compact names that are near one of the spellings, which still names something else."""
    # "release" alone asks for any release, and "release 2.10" for no other.
    marked = [(spelling, _bare(spelling)) for spelling in spellings if _MARKS.search(spelling)]

    def is_a_sibling(name: str) -> bool:
        if any(bare == _bare(name) and have_other_marks(spelling, name) for spelling, bare in marked):
            return True
        near = [each for each in spellings if len(each) == len(name) > 2 and OSA.distance(each, name) == 1]
        return any(not have_other_marks(each, name) and _are_siblings(each, spellings[each], name) for each in near)

    return {name for name in names if name not in spellings and is_a_sibling(name)}


def _bare(name: str) -> str:
    return _MARKS.sub("", name).replace("-", "")


def have_other_marks(first: str, second: str) -> bool:
    """sprint-12 is not sprint-13, nor C++ C#."""
    return _MARKS.findall(first) != _MARKS.findall(second)


def _are_siblings(spelling: str, words: str, name: str) -> bool:
    is_other_person = any(may_be_a_person(word) and without_suffix(word) not in name for word in words.split())
    has_other_letter = len(spelling) == len(name) and sorted(spelling) != sorted(name)
    is_short = len(_letters(spelling)) < _LONG_NAME
    return have_other_marks(spelling, name) or is_other_person or (has_other_letter and is_short)


def _letters(name: str) -> str:
    """Decomposed, so that one wrong Korean letter is one slip and a short Korean name is long enough to judge."""
    return unicodedata.normalize("NFD", name)


def nearest_names(text: str, names: Mapping[str, str], limit: int) -> list[str]:
    near = process.extract(text, names.keys(), scorer=fuzz.ratio, score_cutoff=_MIN_LIKENESS, limit=limit)
    return [names[name] for name, _, _ in near]


def nearest_items(texts: Iterable[str], items: Collection[Item], limit: int) -> Iterator[list[Item]]:
    """For each of the texts."""
    analysed = [(item, " ".join(analyse(item.text))) for item in items]
    for text in texts:
        wanted = " ".join(analyse(text))
        scored = (
            (max(fuzz.token_set_ratio(wanted, terms), fuzz.ratio(text, item.text)), item) for item, terms in analysed
        )
        ranked = sorted(scored, key=lambda pair: pair[0], reverse=True)
        yield [item for score, item in ranked[:limit] if score >= _MIN_LIKENESS]


def shared_words(first: str, second: str) -> float:
    """The larger of the shares of each text's words that the other has."""
    (cores, terms), (other_cores, other_terms) = _analysed(first), _analysed(second)
    if terms.isdisjoint(other_terms):
        return 0
    return max(_share(cores, other_terms), _share(other_cores, terms))


# Each write compares its note with much the same items as the one before.
@lru_cache(maxsize=4000)
def _analysed(text: str) -> tuple[list[tuple[str, ...]], frozenset[str]]:
    words = query_words(text)
    return [word.core for word in words], frozenset(term for word in words for term in word.terms)


def _share(cores: Sequence[tuple[str, ...]], terms: frozenset[str]) -> float:
    """A word counts as `Word.found_in` has it, which would be most of a review's time."""
    has = terms.__contains__
    return len([core for core in cores if 2 * sum(map(has, core)) > len(core)]) / max(len(cores), 1)
