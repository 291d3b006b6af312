"""Finds the facts in text that an agent wrote freehand. No I/O."""

import re
from collections import defaultdict
from collections.abc import Iterator

from ai_workspace.common.visible import storable

_ITEM_CHARACTERS = 600
_LABELS = {
    "decisions": "decisions?(?: made)?|decided|결정(?: ?사항)?",
    "todo": "to ?-?dos?|remaining|pending|follow-?ups?|open|blockers?|할 ?일|남은 (?:일|작업)",
    "next": "next(?: steps?| actions?)?|다음(?: 단계| 작업)?",
    "failed_approaches": "failed(?: approach(?:es)?)?|tried|dead end|실패(?:한 (?:시도|방법))?",
    "links": "links?|url|링크",
    "context": "context|notes?|배경|메모",
    "status": "status|상태|현황",
    "task": "task|작업",
    "done": "done|완료",
    "replaces": "replace[sd]",
    "topic": "workspace-topic",
    "named": "vendor|harness|capabilit(?:y|ies)(?: used)?|strengths",
}
_ANY_LABEL = "|".join(f"(?P<{name}>{words})" for name, words in _LABELS.items())
_LABEL = re.compile(rf"[*_]*(?:{_ANY_LABEL})[*_]*\s*[:：][*_]{{0,2}}\s*", re.IGNORECASE)
_BULLET = re.compile(r"\s*(?:[-*+•]|\d{1,3}[.)])\s+(?:\[(?P<box>[ xX])\]\s*)?")
_DECISION = re.compile(
    r"^(?:we |i )?(?:decided|chose|agreed)\b|기로 (?:했|함|결정|합의)|로 결정(?:했|함|\.|$)", re.IGNORECASE
)
_HEADING = re.compile(r"#{1,6}\s+(.*)")


def blocks(text: str) -> Iterator[tuple[str, str]]:
    """Each paragraph, bullet and labelled line on one line, with its label or "". A bare label covers what follows."""
    label, section, words, in_code = "", "", list[str](), False
    for line in [*storable(text).split("\n"), ""]:
        if line.lstrip().startswith("```"):
            in_code = not in_code
            continue
        bullet, heading = (None, None) if in_code else (_BULLET.match(line), _HEADING.fullmatch(line))
        rest = (
            f"{heading[1].rstrip(':')}:"
            if heading
            else line[bullet.end() if bullet else 0 :].strip().removeprefix("> ")
        )
        labelled = None if in_code else _LABEL.match(rest)
        if labelled or bullet or heading or not rest or re.fullmatch("[-=*_]{3,}", rest):
            if words:
                yield label, " ".join(words)
            label, words = section, []
            if labelled:
                label = str(labelled.lastgroup)
                # These say nothing without their label.
                rest = rest if label == "named" else rest[labelled.end() :]
            if (labelled and not bullet) or heading:
                section = label = "" if heading and not labelled else label
                section = "" if rest and not heading else section
            if bullet and bullet["box"]:
                label = "todo" if bullet["box"] == " " else "done"
        if rest.strip("-=*_ "):
            words += rest.split()
    if words:
        yield label, " ".join(words)


def facts(text: str, usual: str) -> dict[str, list[str]]:
    """By list. What has no label goes to the `usual` one, unless it reads as a decision."""
    found = defaultdict[str, list[str]](list)
    for label, block in blocks(text):
        label = label or ("decisions" if usual == "context" and _DECISION.search(block) else usual)
        if label == "named" or (label == "links" and not re.fullmatch(r"https?://\S+", block)):
            label = "context"
        found[label] += short(block)
    return found


def short(text: str) -> list[str]:
    """Split between sentences, so that each part fits in a briefing."""
    parts: list[str] = []
    for sentence in re.split(r"(?<=[.!?。])\s+", text):
        if parts and len(parts[-1]) + len(sentence) < _ITEM_CHARACTERS:
            parts[-1] += f" {sentence}"
        elif sentence:
            parts.append(sentence)
    return parts


def sections(text: str) -> dict[str, str]:
    """A Markdown page by its `## ` headings, in lower case. "" is what comes before the first."""
    found = defaultdict[str, list[str]](list)
    heading, in_code = "", False
    for line in text.split("\n"):
        in_code ^= line.startswith("```")
        if not in_code and line.startswith("## "):
            heading = line[3:].strip().lower()
        else:
            found[heading].append(line)
    return {name: "\n".join(lines).strip("\n") for name, lines in found.items()}
