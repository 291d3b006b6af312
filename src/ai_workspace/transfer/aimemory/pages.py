"""The overview and the monthly digests, which hold what the logs may no longer. No I/O."""

import re
from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from ai_workspace.contracts.transfer import GENERATED_MARK
from ai_workspace.transfer.aimemory import prose
from ai_workspace.transfer.aimemory.log import DAY, day_in

# By the first of these words that a heading has: the list, and what goes before each text.
_OVERVIEW = {
    "decision|결정": ("decisions", ""),
    "completed|완료": ("past", ""),
    "concern|open|우려|과제|이슈": ("todo", ""),
    "stack|스택": ("joined", "Tech stack: "),
    "where to look": ("", ""),
    "": ("context", ""),
}
_DIGEST = {
    "decision|결정": ("decisions", ""),
    # Only the overview says what is still open.
    "open|unresolved|미해결": ("context", "Open in {month}: "),
    "topics|source": ("", ""),
    "": ("past", ""),
}
_DATED = re.compile(rf"\**{DAY}\**\s*(?:\((?P<by>[^)]*)\))?\s*[—–:-]\s*")


class Fact(NamedTuple):
    list: str
    text: str
    day: date | None = None
    by: str = ""


def facts_in(text: str, month: str = "") -> Iterator[Fact]:
    """Of a digest when `month` is given. `past` is a status of long ago."""
    if GENERATED_MARK in text:
        return
    rules = _DIGEST if month else _OVERVIEW
    for heading, body in prose.sections(re.sub(r"(?im)^[_*]*(?:last rebuild|source):.*", "", text)).items():
        name, lead = next(rule for words, rule in rules.items() if re.search(words, heading))
        if not heading or not name:
            continue
        texts = [
            block for _, block in prose.blocks(body) if not re.fullmatch(r"(?i)\W*(none|n/a|없음|tbd)( yet)?\W*", block)
        ]
        if name == "joined":
            name, texts = "context", ["; ".join(texts)] if texts else []
        for block in texts:
            dated = _DATED.match(block)
            by = dated and dated["by"] and dated["by"].split()[0].strip(",")
            for part in prose.short(lead.format(month=month) + block[dated.end() if dated else 0 :]):
                yield Fact(name, part, day_in(block[:14]), by or "")
