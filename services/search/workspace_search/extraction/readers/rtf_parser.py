"""Sorts the words of an RTF file into its body, headers, notes and text boxes."""

import re
from dataclasses import dataclass, field, replace

from ai_workspace.common.decoding import decode

from ..draft import one_line
from ..marks import blended, joined, lowered, raised, struck, unread
from ..model import damaged
from .rtf_colours import Paint, RtfColours

TOKEN = re.compile(
    rb"\\(?P<word>[a-zA-Z]+)(?P<number>-?\d+)? ?|\\'(?P<hex>[0-9a-fA-F]{2})|\\(?P<symbol>.)"
    rb"|(?P<brace>[{}])|(?P<text>[^\\{}\r\n]+)",
    re.DOTALL,
)
_NOT_TEXT = re.compile(
    r"fonttbl|colortbl|stylesheet|info|pict|objdata|fldinst|listtable|listoverridetable|revtbl|sn|sv|xe|tc"
    r"|nonesttables|nonshppict|shprslt|pntxt[ab]|[a]?ftnsepc?"
)
_TEXT_BEHIND_STAR = {"shpinst", "do", "footnote", "annotation", "nesttableprops", "shppict"}
_UNREAD = {"objdata": "an embedded object"}
_ASIDES = {"footnote": "footnote", "annotation": "comment", "shptxt": "text box", "dptxbxtext": "text box"} | {
    kind + side: kind for kind in ("header", "footer") for side in ("", "l", "r", "f")
}
_CHARACTERS = {
    "line": "\n", "tab": "\t", "emdash": "—", "endash": "–", "bullet": "•", "lquote": "‘", "rquote": "’",
    "ldblquote": "“", "rdblquote": "”", "emspace": " ", "enspace": " ", "~": " ", "_": "-",
    "nestcell": " | ", "nestrow": "; ",
}  # fmt: skip
_PARAGRAPH_ENDS = {"par", "sect", "page", "\n", "\r"}
_CHARSETS = {
    77: "mac_roman", 128: "cp932", 129: "cp949", 130: "johab", 134: "gbk", 136: "cp950", 161: "cp1253", 162: "cp1254",
    163: "cp1258", 177: "cp1255", 178: "cp1256", 186: "cp1257", 204: "cp1251", 222: "cp874", 238: "cp1250",
}  # fmt: skip


Line = str | list[str] | bytearray  # A paragraph, a row, or a picture in hexadecimal.


@dataclass
class _Story:
    """The body, or a header, note or text box."""

    label: str = ""
    lines: list[Line] = field(default_factory=list)
    cells: list[str] = field(default_factory=list)
    pictures: list[bytearray] = field(default_factory=list)
    pending: list[str] = field(default_factory=list)

    def take(self) -> str:
        text, self.pending = "".join(self.pending), []
        return joined(text).replace(" | ; ", "; ")


@dataclass
class _Group:
    story: _Story
    hidden: bool = False
    deleted: bool = False
    invisible: bool = False  # Formatted as hidden, where `hidden` is a group that holds no text.
    in_table: bool = False
    superscript: bool = False
    subscript: bool = False
    struck: bool = False
    in_shape: bool = False
    paint: Paint = field(default_factory=Paint)
    picture: bytearray | None = None
    font: int | None = None
    fallback_bytes: int = 1  # After each \u character, for readers that know no Unicode.


class Parser:
    def __init__(self) -> None:
        self._stories = [_Story()]
        self._groups = [_Group(self._stories[0])]
        self._fonts: dict[int | None, str] = {}
        self._code_page: str | None = None
        self._default_font: int | None = None
        self._bytes = bytearray()  # The two bytes of a Korean letter come as separate tokens.
        self._skip = 0
        self._starred = False
        self._colours = RtfColours(b"")

    def parse(self, data: bytes) -> list[_Story]:
        offset, self._colours = data.index(b"{"), RtfColours(data)
        while token := TOKEN.search(data, offset):
            offset = token.end()
            if token["text"] or token["hex"] or token["symbol"] in (b"\\", b"{", b"}"):
                raw = token["text"] or token["symbol"] or bytes([int(token["hex"], 16)])
                self._bytes += raw[self._skip :]
                self._skip = max(0, self._skip - len(raw))
                continue
            self._flush()
            if token["brace"] == b"{":
                self._groups.append(replace(self._groups[-1], picture=None))
            elif token["brace"]:
                self._groups.pop()
                if len(self._groups) == 1:
                    return self._stories
            elif token["word"] == b"bin":
                offset += max(0, int(token["number"] or 0))
            else:
                self._control((token["word"] or token["symbol"]).decode("latin-1"), int(token["number"] or 1))
        raise damaged("it ends in the middle of the document")

    def _flush(self) -> None:
        group, raw = self._groups[-1], bytes(self._bytes)
        self._bytes.clear()
        self._skip = 0
        if group.picture is not None:
            group.picture += raw
        elif raw and not group.hidden:
            encoding = self._fonts.get(self._default_font if group.font is None else group.font) or self._code_page
            try:
                self._write(raw.decode(encoding or "ascii"))
            except (UnicodeError, LookupError):
                self._write(decode(raw))

    def _write(self, text: str) -> None:
        group = self._groups[-1]
        if not (group.hidden or group.deleted or group.invisible):
            text = raised(text) if group.superscript else lowered(text) if group.subscript else text
            text = struck(text) if group.struck else text
            cell = len(group.story.cells) if group.in_table else None
            is_unseen = self._colours.is_unseen(group.paint, cell, is_in_a_box=group.story.label == "text box")
            group.story.pending.append(blended(text) if is_unseen else text)

    def _control(self, word: str, number: int) -> None:
        group, starred, self._starred = self._groups[-1], self._starred, word == "*"
        if _NOT_TEXT.fullmatch(word) or (starred and word not in _TEXT_BEHIND_STAR):
            self._leave_out(word, group)
            group.hidden = True
        elif word in _ASIDES and not group.hidden:
            group.story, group.in_table = _Story(_ASIDES[word]), False
            self._stories.append(group.story)
        elif word == "u":
            self._write(chr(number + 0x10000 if number < 0 else number))
            self._skip = group.fallback_bytes
        elif word in _CHARACTERS:
            self._write(_CHARACTERS[word])
        elif word in _PARAGRAPH_ENDS or word in ("cell", "row"):
            self._end(word, group)
        else:
            self._set_encoding(word, number, group)
            self._set_format(word, number, group)
            self._colours.learn(word, number)
            group.paint = group.paint.after(word, number)

    def _leave_out(self, word: str, group: _Group) -> None:
        is_shown = group.in_shape or not group.hidden
        group.in_shape = word == "sv" and is_shown  # A floating picture is one of its shape's values.
        if word == "pict" and is_shown and not (group.deleted or group.invisible):
            group.picture = bytearray()
            group.story.pictures.append(group.picture)
        elif word in _UNREAD:
            self._write(unread(_UNREAD[word]))

    def _end(self, word: str, group: _Group) -> None:
        story = group.story
        if group.hidden:
            return
        if word == "cell":
            story.cells.append(one_line(story.take()))
        elif word == "row":
            story.lines.append(story.cells)
            story.lines += story.pictures
            story.cells, story.pictures = [], []
        elif group.in_table:
            self._write(" ")
        elif not group.deleted:
            story.lines += [story.take(), *story.pictures]
            story.pictures = []

    def _set_encoding(self, word: str, number: int, group: _Group) -> None:
        if word == "f":
            group.font = number
        elif word == "fcharset" and number in _CHARSETS:
            self._fonts[group.font] = _CHARSETS[number]
        elif word == "deff":
            self._default_font = number
        elif word == "ansicpg":
            self._code_page = f"cp{number}"
        elif word == "uc":
            group.fallback_bytes = max(0, number)

    def _set_format(self, word: str, number: int, group: _Group) -> None:
        if word == "deleted":
            group.deleted = bool(number)
        elif word == "v":
            group.invisible = bool(number)
        elif word in ("intbl", "pard"):
            group.in_table = word == "intbl"
        elif word in ("super", "up", "sub", "nosupersub"):
            group.superscript, group.subscript = word in ("super", "up") and bool(number), word == "sub"
        elif word in ("strike", "striked"):
            group.struck = bool(number)
        elif word == "plain":
            group.deleted = group.invisible = group.superscript = group.subscript = group.struck = False
            group.font = None
