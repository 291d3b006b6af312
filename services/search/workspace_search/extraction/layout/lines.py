"""Puts pieces of text together into phrases, and phrases into lines."""

import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import groupby, pairwise
from operator import attrgetter

from ai_workspace.sensitive import find_in_document

from .. import marks
from .model import Line, Phrase, Rule
from .rules import divides

# In ems.
SPACE = 0.16
BETWEEN_NUMBERS = 0.42
_TYPED_SPACE = 0.65
BETWEEN_CELLS = 0.8
_SAME_BASELINE = 0.1
_SAME_LINE = 0.4

_CURRENCY = re.compile(r"[-(]?(?:[A-Z]{0,2}[$€£¥₩￦\\])\(?|[(△▲▼]")
_UNIT = re.compile(r"[%)원]|\)%|%\)")
_NOTE_MARK = re.compile(r"\(\w\)|[*†‡]+")
_CARD_LABEL = re.compile(r"(?i)(?:card|visa|amex|카드)\W*(?:no|number|번호)?\W*$")
_NUMBER = re.compile(r"[-–−+*]?\(?[$€£¥₩]?\.?\d[\d,.–]*[%원]?\)?")


def phrases_of(pieces: list[Phrase], vertical: list[Rule]) -> list[Phrase]:
    """Neighbouring pieces as one, with the marks for raised and struck text."""
    phrases = []
    for row in _by_baseline(_with_scripts_placed(pieces), 2 * _SAME_BASELINE):
        group = [row[0]]
        for piece in row[1:]:
            if _apart(group[-1], piece, vertical):
                phrases.append(_phrase(group))
                group = []
            group.append(piece)
        phrases.append(_phrase(group))
    return phrases


def lines_of(phrases: Iterable[Phrase], vertical: list[Rule]) -> list[Line]:
    texts: list[Phrase] = []
    places: list[Phrase] = []
    for phrase in phrases:
        (places if phrase.block else texts).append(phrase)
    lines = [_with_card_joined(_with_signs_joined(line, vertical)) for line in _by_baseline(texts, _SAME_LINE)]
    return sorted([*lines, *([place] for place in places)], key=lambda line: line[0].baseline) if places else lines


def as_one(line: Line, separator: str = " ") -> Phrase:
    if len(line) == 1:
        return line[0]
    text = separator.join(phrase.text for phrase in line)
    return replace(line[-1], text=text, left=line[0].left, right=max(phrase.right for phrase in line))


def _by_baseline(phrases: list[Phrase], tolerance: float) -> list[Line]:
    rows: list[Line] = []
    for phrase in sorted(phrases, key=attrgetter("baseline")):
        if rows and phrase.baseline - rows[-1][0].baseline <= tolerance * min(phrase.size, rows[-1][0].size):
            rows[-1].append(phrase)
        else:
            rows.append([phrase])
    return [sorted(row, key=attrgetter("left")) if len(row) > 1 else row for row in rows]


def _with_scripts_placed(pieces: list[Phrase]) -> list[Phrase]:
    """Moves a superscript or subscript to the baseline of the text that it touches."""
    rows = _by_baseline(pieces, _SAME_BASELINE)
    moved: dict[Phrase, Phrase] = {}
    for index, upper in enumerate(rows):
        reach = 0.7 * max(piece.size for piece in upper)
        for lower in rows[index + 1 : index + 6]:
            if lower[0].baseline - upper[0].baseline > max(reach, 0.7 * lower[0].size):
                break
            for first, second in pairwise(sorted(upper + lower, key=attrgetter("left"))):
                for script, base in ((second, first), (first, second)):
                    touching = -0.3 < (second.left - first.right) / base.size < 0.35
                    if touching and script not in moved and (shift := _shift(script, base, script is second)):
                        moved[script] = replace(script, baseline=base.baseline, size=base.size, shift=shift)
    return [moved.get(piece, piece) for piece in pieces] if moved else pieces


def _shift(script: Phrase, base: Phrase, follows: bool) -> int:
    rise = (base.baseline - script.baseline) / base.size
    if len(script.text) > 12:
        return 0
    if script.size < 0.92 * base.size:
        return 1 if 0.14 < rise < 0.7 else -1 if follows and -0.4 < rise < -0.1 else 0
    return int(follows and script.size < 1.05 * base.size and 0.22 < rise < 0.55 and len(script.text) < 4)


def _apart(first: Phrase, second: Phrase, vertical: list[Rule]) -> bool:
    gap = (second.left - first.right) / max(first.size, second.size)
    if gap > BETWEEN_CELLS or divides(vertical, first, second):
        return True
    if gap > BETWEEN_NUMBERS and _NUMBER.fullmatch(first.text) and _NUMBER.fullmatch(second.text):
        # One space of a typewriter sets columns apart, but also the groups of a long number.
        return gap > _TYPED_SPACE or not first.text.isdigit() or not second.text[:3].isdigit()
    return False


def _phrase(pieces: list[Phrase]) -> Phrase:
    if len(pieces) == 1 and not (pieces[0].struck or pieces[0].shift):
        return pieces[0]
    runs = []
    for (struck, shift), same in groupby(pieces, attrgetter("struck", "shift")):
        run = list(same)
        text = _spaced(run)
        text = marks.raised(text) if shift > 0 else marks.lowered(text) if shift < 0 else text
        text = marks.struck(text) if struck else text
        runs.append(replace(run[-1], text=text, left=run[0].left))
    longest = max(pieces, key=attrgetter("width"))
    right = max(piece.right for piece in pieces)
    text = marks.joined(_spaced(runs))
    return Phrase(text, pieces[0].left, right, longest.baseline, longest.size, pieces[-1].order, pieces[-1].spaced)


def _spaced(pieces: list[Phrase]) -> str:
    parts = [pieces[0].text]
    for first, second in pairwise(pieces):
        gap = (second.left - first.right) / max(first.size, second.size)
        printed_over = gap < -0.4
        after_script = first.shift != second.shift and first.shift > 0 and second.text[0].isalnum()
        if gap > SPACE or printed_over or after_script or (first.spaced and gap > 0.03):
            parts.append(" ")
        parts.append(second.text)
    return "".join(parts)


def _with_signs_joined(line: Line, vertical: list[Rule]) -> Line:
    """Accountants set the currency at the left of its column, and the closing bracket or unit past the digits."""
    joined = line[:1]
    for phrase in line[1:]:
        last = joined[-1]
        before = _CURRENCY.fullmatch(last.text) and phrase.is_value and not _CURRENCY.match(phrase.text.lstrip("("))
        follows_digits = last.text[-1].isdigit() and phrase.left - last.right < 1.2 * last.size
        unit, note = (follows_digits and pattern.fullmatch(phrase.text) for pattern in (_UNIT, _NOTE_MARK))
        if (before or unit or note) and not divides(vertical, last, phrase):
            joined[-1] = as_one([last, phrase], " " if note else "")
        else:
            joined.append(phrase)
    return joined


def _with_card_joined(line: Line) -> Line:
    """A card's number is printed in groups far apart. As cells, it would escape masking."""
    for start in range(len(line) - 3):
        groups = line[start : start + 4]
        if all(len(group.text) == 4 and group.text.isdigit() for group in groups):
            is_named = _CARD_LABEL.search(line[start - 1].text) if start else len(line) == 4
            if is_named and find_in_document((number := as_one(groups)).text):
                return [*line[:start], number, *line[start + 4 :]]
    return line
