"""Automatic numbers, such as 제3조, which a word processor works out as it shows a paragraph."""

import re
from collections.abc import Mapping
from typing import NamedTuple

_ALPHABETS = {
    "lowerLetter": "abcdefghijklmnopqrstuvwxyz",
    "upperLetter": "ABCDEFGHIJKLMNOPQRSTUVWXYZ",
    "ganada": "가나다라마바사아자차카타파하",
    "chosung": "ㄱㄴㄷㄹㅁㅂㅅㅇㅈㅊㅋㅌㅍㅎ",
    "decimalEnclosedCircle": "①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳",
    "circledLetter": "ⓐⓑⓒⓓⓔⓕⓖⓗⓘⓙⓚⓛⓜⓝⓞⓟⓠⓡⓢⓣⓤⓥⓦⓧⓨⓩ",
    "circledGanada": "㉮㉯㉰㉱㉲㉳㉴㉵㉶㉷㉸㉹㉺㉻",
    "circledChosung": "㉠㉡㉢㉣㉤㉥㉦㉧㉨㉩㉪㉫㉬㉭",
}
_ROMAN = {"C": 100, "XC": 90, "L": 50, "XL": 40, "X": 10, "IX": 9, "V": 5, "IV": 4, "I": 1}
# As HTML and OpenDocument name them.
BY_FIRST_NUMERAL = {
    "a": "lowerLetter", "A": "upperLetter", "i": "lowerRoman", "I": "upperRoman",
    "가": "ganada", "ㄱ": "chosung", "①": "decimalEnclosedCircle",
}  # fmt: skip


class Level(NamedTuple):
    """In `template`, %1 stands for the number of the outermost level."""

    template: str
    kind: str = ""
    start: int = 1


class NumberedList:
    def __init__(self, levels: Mapping[int, Level]) -> None:
        self.levels = levels
        self.counts: dict[int, int] = {}

    def next_label(self, depth: int) -> str:
        """Depths count from 0."""
        self.counts = {outer: count for outer, count in self.counts.items() if outer <= depth}
        if depth not in self.levels:
            return ""
        self.counts[depth] = self.counts.get(depth, self.levels[depth].start - 1) + 1
        return re.sub(r"%(\d)", lambda slot: self._numeral(int(slot[1]) - 1), self.levels[depth].template)

    def _numeral(self, depth: int) -> str:
        level = self.levels.get(depth, Level(""))
        return spell_number(self.counts.get(depth, level.start), level.kind)


def spell_number(number: int, kind: str) -> str:
    if kind == "none":
        return ""
    if 0 < number <= len(_ALPHABETS.get(kind, "")):
        return _ALPHABETS[kind][number - 1]
    if kind in ("lowerRoman", "upperRoman") and 0 < number < 400:
        roman = ""
        for letters, worth in _ROMAN.items():
            count, number = divmod(number, worth)
            roman += letters * count
        return roman if kind == "upperRoman" else roman.lower()
    return f"{number:02}" if kind == "decimalZero" else str(number)
