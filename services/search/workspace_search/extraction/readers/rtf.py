"""RTF, with its tables, headers, notes and text boxes, and without tracked deletions or hidden text."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import groupby
from typing import Any

from unstructured.documents.elements import Element

from ai_workspace.common.decoding import decode

from ..draft import Draft
from ..elements import Enclosed, prose, table
from . import read_picture
from .flow import labelled
from .rtf_parser import TOKEN, Line, Parser

_DROP_DOWN = re.compile(rb"\\fftype2(?:(?!\\fldrslt|\\fftype).){1,20000}\\fldrslt ?(?=[\s{]*\})", re.DOTALL)


def read(data: bytes, draft: Draft) -> None:
    if not data.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{"):  # Saved again as UTF-16 by an editor.
        data = re.sub(r"[^\x00-\x7f]", lambda wide: f"{{\\uc0\\u{ord(wide[0])}}}", decode(data)).encode()
    data = _DROP_DOWN.sub(_chosen, data)
    seen = set()
    for story in Parser().parse(data):
        story.lines += [[*story.cells, story.take()]] if story.cells else [story.take()]
        story.lines += story.pictures
        blocks = list(_blocks(story.lines, draft))
        if (whole := (story.label, *(block.text for block in blocks))) not in seen:
            seen.add(whole)
            draft.extend(labelled(story.label, blocks) if story.label else blocks)


def wrapped_html(data: bytes) -> str:
    """The page that Outlook has stored as RTF, between words that are only for readers of RTF."""
    page = re.sub(rb"\\htmlrtf1?(?!\d).*?(?:\\htmlrtf0 ?|\Z)", lambda part: _braces(part[0]), data, flags=re.DOTALL)
    body = Parser().parse(re.sub(rb"\\\*\\htmltag\d* ?", b"", page))[0]
    return "\n".join(line for line in [*body.lines, body.take()] if isinstance(line, str))


def _chosen(field: re.Match[bytes]) -> bytes:
    """Word stores no result for a drop-down list, only its entries and the number of the chosen one."""
    entries = re.findall(rb"\\ffl\b ?((?:[^{}\\]|\\.)*)", field[0])
    numbers = (
        int(found[1]) for name in (rb"ffres", rb"ffdefres") if (found := re.search(name + rb"(\d{1,4})", field[0]))
    )
    return field[0] + next((entries[number] for number in (*numbers, 0) if number < len(entries)), b"")


def _braces(part: bytes) -> bytes:
    return b"".join(token["brace"] or b"" for token in TOKEN.finditer(part))


def _blocks(lines: list[Line], draft: Draft) -> Iterator[Element]:
    for kind, group in groupby(lines, type):
        run: list[Any] = list(group)
        if kind is str:
            yield prose("\n".join(run))
        elif kind is list:
            yield table(run)
        else:
            yield from (Enclosed(partial(read_picture, _unhexed(picture), draft)) for picture in run)


def _unhexed(digits: bytearray) -> bytes:
    kept = re.sub(rb"[^0-9a-fA-F]", b"", digits)
    return bytes.fromhex(kept[: len(kept) // 2 * 2].decode())
