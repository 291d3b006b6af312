"""Markdown in which stored text stays text, pages of a bounded size, and the seal that shows a hand's edit."""

import re
from collections.abc import Iterable, Iterator, Sequence
from hashlib import sha256

from ai_workspace.api.publication import stem_of

Pages = dict[str, str]

MAX_PAGE_BYTES = 32_000
# The rest is for the title, the links between parts and the seal.
_BODY_BYTES = 28_000
_LINE_CHARACTERS = 2000

_SEAL = "<!-- Generated from events/. Do not edit: add a file to inbox/ instead. {} -->\n"
_INVISIBLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_MARKUP = re.compile(r"[\\`*\[\]<>|~$]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])|^[#+=-]|#$")
_LIST_NUMBER = re.compile(r"^(\d{1,9})([.)])(?= |$)")
_PLAIN_URL = re.compile(r"https?://[^\s<>\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]+")
# Windows cannot check out a file with a device's name, and a site generator takes `index` for the folder's own page.
_RESERVED = re.compile(r"con|prn|aux|nul|(com|lpt)[0-9¹²³]|index|readme")


def text(value: str, limit: int = 2400) -> str:
    """On one line, with nothing in it that acts as Markdown or HTML."""
    line = _INVISIBLE.sub("\ufffd", " ".join(value.split()))
    line = line if len(line) <= limit else line[: limit - 1] + "…"
    return _LIST_NUMBER.sub(r"\1\\\2", _MARKUP.sub(r"\\\g<0>", line))


def url(value: str, limit: int = 2400) -> str:
    return f"<{value}>" if len(value) <= limit and _PLAIN_URL.fullmatch(value) else text(value, limit)


def verbatim(value: str) -> Iterator[str]:
    """As an indented block, which no text can break out of."""
    for line in value.splitlines():
        for start in range(0, len(line) or 1, _LINE_CHARACTERS):
            yield ("    " + _INVISIBLE.sub("\ufffd", line[start : start + _LINE_CHARACTERS])).rstrip()


def file_name(key: str) -> str:
    """No name gives a key with an underscore, so this takes no other topic's. A # would end a link."""
    return f"{key}_" if _RESERVED.fullmatch(key) else key.replace("#", "_sharp")


def fitting(lines: Iterable[str], budget: int) -> list[str]:
    """The first lines that fit in so many bytes, and at least one."""
    kept: list[str] = []
    for line in lines:
        budget -= len(line.encode()) + 1
        if budget < 0 and kept:
            break
        kept.append(line)
    return kept


def paged(path: str, title: str, lines: Sequence[str]) -> Pages:
    """One page, or as many parts as it takes. A part that starts in mid-section repeats the heading."""
    parts: list[list[str]] = [[]]
    size, heading = 0, ""
    for line in lines:
        size += len(line.encode()) + 1
        is_heading = line.startswith("## ")
        if size > _BODY_BYTES:
            parts.append([heading, ""] if heading and not is_heading else [])
            size = len(heading.encode()) + len(line.encode())
        heading = line if is_heading else heading
        parts[-1].append(line)
    paths = [path, *(f"{stem_of(path)}.{number}.md" for number in range(2, len(parts) + 1))]
    pages = {}
    for number, part in enumerate(parts, 1):
        head = f"# {title}" + (f" (part {number})" if number > 1 else "")
        onward = f"\n\nContinued in [part {number + 1}]({paths[number].rpartition('/')[2]})." if paths[number:] else ""
        body = "\n".join(part).strip("\n")
        pages[paths[number - 1]] = _sealed(f"{head}\n\n{body}{onward}\n\n")
    return pages


def is_sealed(content: bytes) -> bool:
    """Whether a page is as some server wrote it. Line endings and a byte order mark are not edits."""
    page = content.decode("utf-8-sig", errors="replace").replace("\r\n", "\n").rstrip("\n")
    return _sealed(page.rpartition("\n")[0] + "\n") == page + "\n"


def _sealed(page: str) -> str:
    return page + _SEAL.format(sha256(page.encode()).hexdigest()[:16])
