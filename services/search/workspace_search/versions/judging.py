"""Whether one file is a later version of another. Similar is not enough: December's invoice is like November's."""

import re
from collections import Counter
from dataclasses import dataclass

from workspace_search.versions.naming import PERIODIC, Naming

# The share of the shorter text's words that both have, when a name says that it is a version.
_LIKENESS_IF_NAMED = 0.4
# The share of all their words, when only a date or a copy's mark tells the names apart.
_LIKENESS = 0.6
# Files that were copied together have times that say nothing.
_SAME_MOMENT_NS = 2 * 10**9
_TITLE_CHARACTERS = 200
_HEAD_CHARACTERS = 800
_WORD = re.compile(r"\w+(?:[,.-]\d+)*")
_MONTHS = "january|february|march|april|may(?= \\d)|june|july|august|september|october|november|december"
_PERIOD = re.compile(
    rf"(?<!\d)\d\d?(?:월(?! ?\d\d?일)|분기|주차)|(?<!\d )\b(?:{_MONTHS})\b(?! \d\d?\b)"
    r"|\bq[1-4]\b|20\d\d[-.]\d\d(?![-.]?\d)"
)
_DAY = re.compile(
    rf"20\d\d(?:[-./]|년) ?\d\d?(?:[-./]|월) ?\d\d?|\d\d?[-./]\d\d?[-./]20\d\d|\d\d?월 ?\d\d?일"
    rf"|(?:{_MONTHS}) \d\d?\b|\d\d? (?:{_MONTHS})"
)
_SERIAL = re.compile(r"(?:\bno\b\.?|number|#|(?:문서|견적|청구|계약|발주|승인|관리) ?번호)[ :|]*([a-z-]*\d[\w-]{2,})")
_ADDRESSEE = re.compile(r"(?:수 ?신|거래처|고객사?|\bto|customer|client) ?: *([^\n|]+)|([^\n|]+?) ?귀[중하]")


@dataclass(frozen=True)
class Version:
    naming: Naming
    type: str
    mtime_ns: int


def comes_after(later: Version, earlier: Version) -> bool:
    """By the names where they tell, and else by the times."""
    if later.naming == earlier.naming and later.type != earlier.type:
        return False  # One document in two formats.
    if by_name := _by_name(later.naming, earlier.naming):
        return by_name > 0
    if abs(later.mtime_ns - earlier.mtime_ns) > _SAME_MOMENT_NS:
        return later.mtime_ns > earlier.mtime_ns
    return _rounds(later.naming) > _rounds(earlier.naming)


def is_same_document(one: Naming, one_text: str, other: Naming, other_text: str) -> bool:
    """The texts are the starts of the files, and empty for one that cannot be read."""
    is_named = one.says_version or other.says_version
    if not one_text or not other_text:
        return is_named
    texts = one_text.lower(), other_text.lower()
    words, other_words = (set(_WORD.findall(text)) for text in texts)
    shared = len(words & other_words)
    if is_named:
        is_alike = shared >= _LIKENESS_IF_NAMED * min(len(words), len(other_words))
    else:
        is_alike = shared >= _LIKENESS * len(words | other_words)
    return is_alike and not _is_another_issue(one.subject, texts, is_named)


def _is_another_issue(subject: str, texts: tuple[str, str], is_named: bool) -> bool:
    """The same form, filled in for another month, number or customer."""
    titles, heads = ([text[:length] for text in texts] for length in (_TITLE_CHARACTERS, _HEAD_CHARACTERS))
    is_periodic = any(map(PERIODIC.search, [subject.rpartition("/")[2], *(title[:60] for title in titles)]))
    if is_named and not is_periodic:
        return False
    serials = [_SERIAL.search(head) for head in heads]
    if serials[0] and serials[1]:
        shorter, longer = sorted((serials[0][1], serials[1][1]), key=len)
        return longer != shorter and not longer.startswith((f"{shorter}-", f"{shorter}r", f"{shorter}_"))
    if _differ(_PERIOD, heads if is_periodic else titles):
        return True
    return not is_named and (_differ(_ADDRESSEE, heads) or (is_periodic and _differ(_DAY, heads)))


def _differ(pattern: re.Pattern[str], texts: list[str]) -> bool:
    first, second = map(pattern.search, texts)
    return bool(first and second and first[0].split() != second[0].split())


def _by_name(one: Naming, other: Naming) -> int:
    """Positive if `one` is the later, negative if `other` is, and 0 if the names do not tell."""
    if one.number and other.number and one.number != other.number:
        return 1 if one.number > other.number else -1
    if one.date and other.date and one.date != other.date:
        return 1 if one.date > other.date else -1
    if by_stage := _stage(one) - _stage(other):
        return by_stage
    mine, theirs = (Counter(mark for mark in each.marks if mark != "copy") for each in (one, other))
    return (mine > theirs) - (mine < theirs) if one.number == other.number and _stage(one) >= 0 else 0


def _stage(naming: Naming) -> int:
    if "old" in naming.marks:
        return -2
    if "draft" in naming.marks and "final" not in naming.marks:
        return -1
    # A dated name is as deliberate as a marked one, so between those the times decide.
    return int(naming.number > (1,) or bool(naming.date) or not {"revised", "final"}.isdisjoint(naming.marks))


def _rounds(naming: Naming) -> tuple[int, int, tuple[int, ...], int]:
    return naming.marks.count("final"), naming.marks.count("revised"), naming.number, naming.marks.count("copy")
