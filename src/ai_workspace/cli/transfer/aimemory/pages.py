"""The overview and the monthly digests, which hold what the logs may no longer. No I/O."""

import re
from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from ai_workspace.cli.transfer.aimemory import prose
from ai_workspace.cli.transfer.aimemory.log import DAY, day_in
from ai_workspace.cli.transfer.report import Report

_DECISIONS = r"\bdecisions?\b|결정"
_OPEN = r"^open$|\bopen (?:questions?|issues?|items?|tasks?|problems?|work)\b|\bunresolved\b|미해결|미완료|미결정"
# By the first of these that a heading has: the list, and what goes before each text.
_OVERVIEW = {
    rf"{_OPEN}|(?<!of )\bconcerns?\b|우려|과제|이슈": ("todo", ""),
    _DECISIONS: ("decisions", ""),
    r"(?<!not )\bcompleted\b|완료": ("past", ""),
    r"\btech\w* stack\b|^stack$|스택$": ("joined", "Tech stack: "),
    "^what did not work$": ("failed_approaches", ""),
    "^where to look": ("", ""),
    "^(?:what is this project|where it stands|(?:project )?overview)$": ("context", ""),
}
_DIGEST = {
    # Only the overview says what is still open.
    _OPEN: ("context", "Open in {month}: "),
    _DECISIONS: ("decisions", ""),
    "^(?:topics(?: covered)?|sources?(?: files| logs)?)$": ("", ""),
    "^what happened": ("past", ""),
}
_HEADING = re.compile(r"(#{1,6})\s+(.*)")
_ABOUT_THE_PAGE = re.compile(
    r"(?im)^(?:[>_* ]*(?:last rebuild:|source:.*(?:\.log\b|archive/))|>.*\b(?:INDEX\.md|PROTOCOL\.md|work\.log)).*"
)
_POINTERS = "pointers and keywords in overviews and digests"
_DATED = re.compile(rf"\**{DAY}\**\s*(?:\((?P<by>[^)]*)\))?\s*[—–:-]\s*")


class Fact(NamedTuple):
    list: str
    text: str
    day: date | None = None
    by: str = ""


def facts_in(text: str, month: str, report: Report) -> Iterator[Fact]:
    """Of a digest when `month` is given. `past` is a status of long ago."""
    text, count = _ABOUT_THE_PAGE.subn("", re.sub(r"(?m)^<!--.*-->$", "", text))
    report.left_out[_POINTERS] += count
    for name, lead, body in _sections(text, month):
        texts = [
            block for _, block in prose.blocks(body) if not re.fullmatch(r"(?i)\W*(none|n/a|없음|tbd)( yet)?\W*", block)
        ]
        if not name:
            report.left_out[_POINTERS] += len(texts)
            continue
        if name == "joined":
            name, texts = "context", ["; ".join(texts)] if texts else []
        for block in texts:
            dated = _DATED.match(block)
            by = re.search(r"[^\s,]+", dated["by"] or "") if dated else None
            for part in prose.short(lead + block[dated.end() if dated else 0 :]):
                yield Fact(name, part, day_in(block[:14]), by[0] if by else "")


def _sections(text: str, month: str) -> Iterator[tuple[str, str, str]]:
    """The list, the lead and the text under each heading of any level. An unknown heading goes into the lead."""
    rules, usual = (_DIGEST, "past") if month else (_OVERVIEW, "context")
    above, lines, in_code, has_title = [(0, usual, "")], list[str](), False, False
    for line in text.split("\n"):
        in_code ^= line.startswith("```")
        if in_code or not (heading := _HEADING.fullmatch(line)):
            lines.append(line)
            continue
        yield *above[-1][1:], "\n".join(lines)
        level, title, lines = len(heading[1]), heading[2].strip("#*: \t"), []
        is_title, has_title = level == 1 and not has_title, True
        if is_title:
            continue
        above = [each for each in above if each[0] < level]
        _, name, lead = above[-1]
        words = " ".join(re.findall(r"[^\W\d_]+", title.lower()))
        rule = next((rule for pattern, rule in rules.items() if re.search(pattern, words)), None)
        if rule and name == usual:
            above.append((level, rule[0], rule[1].format(month=month)))
        else:
            above.append((level, name, f"{lead}{title}: " if title else lead))
    yield *above[-1][1:], "\n".join(lines)
