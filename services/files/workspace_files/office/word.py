"""Replaces text in a Word document, across the runs into which Word splits a paragraph."""

import re
from collections.abc import Iterator
from itertools import pairwise, takewhile
from typing import NamedTuple

from ai_workspace.api.errors import InvalidRequest
from ai_workspace.api.office import EditDocument, Replacement, WouldLose
from workspace_files.office.package import Node, Package, checked_text, like, local, set_text

_CHARACTERS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_HIDDEN = ("del", "moveFrom")
_TRACKED = ("ins", "moveTo")


class _Piece(NamedTuple):
    node: Node
    start: int
    text: str


class _Paragraph:
    def __init__(self, node: Node) -> None:
        # Word stores a text box twice, for old readers. Both are changed, and one is counted.
        self.is_twin = _is_inside(node, "Fallback")
        self.pieces: list[_Piece] = []
        self.text = ""
        for run in node.iter("{*}r"):
            if next(run.iterancestors("{*}p")) is node and not _is_inside(run, *_HIDDEN):
                for part in run:
                    if text := part.text if local(part) == "t" else _CHARACTERS.get(local(part)):
                        self.pieces.append(_Piece(part, len(self.text), text))
                        self.text += text
        self.changes: list[tuple[int, int, str]] = []

    def apply(self) -> None:
        self.changes.sort()
        if any(first[1] > second[0] for first, second in pairwise(self.changes)):
            raise InvalidRequest("Two edits overlap. Join them into one.", field="edits")
        texts = [piece.text for piece in self.pieces]
        for start, end, new in reversed(self.changes):
            start, end, new = self._narrowed(start, end, new)
            touched = [
                (number, piece)
                for number, piece in enumerate(self.pieces)
                if piece.start < end and start < piece.start + len(piece.text)
            ]
            for number, piece in touched:
                _check_is_plain(piece.node)
                text = texts[number]
                # The new text takes the formatting of the first character that it replaces.
                texts[number], new = text[: max(0, start - piece.start)] + new + text[end - piece.start :], ""
        for piece, text in zip(self.pieces, texts, strict=True):
            if text != piece.text:
                _rewrite(piece.node, text)

    def _narrowed(self, start: int, end: int, new: str) -> tuple[int, int, str]:
        """Whole words that stay the same at either end keep their own formatting. One always remains to replace."""
        old_words, new_words = (re.findall(r"[\w,.]+|.", text, re.DOTALL) for text in (self.text[start:end], new))
        head = _shared(old_words[:-1], new_words)
        tail = _shared(old_words[:head:-1], new_words[head:][::-1])
        before, after = len("".join(old_words[:head])), len("".join(old_words[len(old_words) - tail :]))
        return start + before, end - after, new[before : len(new) - after]


def replace_text(request: EditDocument, data: bytes) -> bytes:
    package = Package(data)
    main = package.main_part()
    for settings in package.links(main, "settings").values():
        for protection in package.xml(settings).iter("{*}documentProtection"):
            if any(
                name.endswith("}enforcement") and value in ("1", "true", "on") for name, value in protection.items()
            ):
                raise WouldLose("The document is protected against edits. The owner can lift that in Word.")
    parts = [main, *package.links(main, "header", "footer", "footnotes", "endnotes").values()]
    paragraphs = [_Paragraph(node) for part in dict.fromkeys(parts) for node in package.xml(part).iter("{*}p")]
    for number, edit in enumerate(request.edits, 1):
        _mark(paragraphs, edit, number)
    for paragraph in paragraphs:
        paragraph.apply()
    return package.saved()


def _mark(paragraphs: list[_Paragraph], edit: Replacement, number: int) -> None:
    old, new = (checked_text(text, "edits") for text in (edit.old_text, edit.new_text))
    # A reader cannot tell a no-break space from a space.
    pattern = re.compile("[ \xa0]".join(map(re.escape, re.split("[ \xa0]", old))))
    count = 0
    for paragraph in paragraphs:
        for match in pattern.finditer(paragraph.text):
            paragraph.changes.append((*match.span(), new))
            count += not paragraph.is_twin
    if not count:
        advice = "oldText is not in the document. It must lie within one paragraph or cell, without list numbers."
        raise InvalidRequest(f"Edit {number}: {advice}", field="edits")
    if count > 1 and not edit.all:
        raise InvalidRequest(
            f"Edit {number}: oldText occurs {count} times. Add text around it, or set all.", field="edits"
        )


def _shared(first: list[str], second: list[str]) -> int:
    return len(list(takewhile(lambda pair: pair[0] == pair[1], zip(first, second, strict=False))))


def _is_inside(node: Node, *names: str) -> bool:
    return any(local(ancestor) in names for ancestor in node.iterancestors())


def _check_is_plain(node: Node) -> None:
    if _is_inside(node, *_TRACKED):
        raise WouldLose("The text is part of a tracked change, which would no longer be its author's. Accept it first.")
    if any(control.find("{*}sdtPr/{*}dataBinding") is not None for control in node.iterancestors("{*}sdt")):
        raise WouldLose("The text comes from a document property, and Word would put the old text back.")
    if local(node) == "br" and len(node.attrib):
        raise WouldLose("The edit would remove a page or column break. Edit each side of it.")


def _rewrite(node: Node, text: str) -> None:
    run = node.getparent()
    position = run.index(node)
    run[position : position + 1] = list(_parts(node, text))


def _parts(beside: Node, text: str) -> Iterator[Node]:
    for piece in filter(None, re.split(r"([\t\n])", text)):
        part = like(beside, {"\t": "tab", "\n": "br"}.get(piece, "t"))
        if local(part) == "t":
            set_text(part, piece)
        yield part
