"""Outlook messages: headers, body, attachments and the messages attached to them."""

import io
import struct
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from typing import Any

import olefile
from compressed_rtf import decompress

from ai_workspace.common.decoding import decode
from ai_workspace.common.formats import claimed_format

from ..draft import Draft
from . import eml, read_attachment, read_enclosed, read_picture
from .excluded import passes_over
from .mail import encrypted_mail, write_headers, write_html
from .rtf import wrapped_html

# Property ids, from Microsoft's MS-OXPROPS.
_CLASS, _SUBJECT, _SENT, _SENDER, _SENDER_SMTP, _SENDER_ADDRESS = 0x1A, 0x37, 0x39, 0xC1A, 0x5D01, 0xC1F
_RECIPIENT_KIND, _NAME, _ADDRESS, _SMTP = 0xC15, 0x3001, 0x3003, 0x39FE
_BODY, _RTF, _HTML, _BODY_CODE_PAGE, _CODE_PAGE = 0x1000, 0x1009, 0x1013, 0x3FDE, 0x3FFD
_CONTENT, _SHORT_FILENAME, _FILENAME, _INLINE = 0x3701, 0x3704, 0x3707, 0x7FFE
# Code pages whose label is not windows-N.
_CODE_PAGES = {
    932: "shift_jis", 936: "gbk", 950: "big5", 20866: "koi8-r", 28592: "iso-8859-2", 50220: "iso-2022-jp",
    51932: "euc-jp", 51949: "euc-kr", 54936: "gb18030", 65001: "utf-8",
}  # fmt: skip
_ATTACHED_MESSAGE = "__substg1.0_3701000D"


class _Storage:
    """A message, a recipient or an attachment. `header_size` is what precedes its table of properties."""

    def __init__(self, container: Any, entry: Any, path: str, header_size: int, label: str = "") -> None:
        self._container, self._entry, self._path = container, entry, path
        table = self._stream("__properties_version1.0")[header_size:]
        rows = struct.iter_unpack("<HHIQ", table[: len(table) // 16 * 16])
        self.numbers = {key: value if kind == 0x40 else value & 0xFFFFFFFF for kind, key, _, value in rows}
        # Without a code page for its text, that of its body is the same if it is one of Windows'.
        of_body = self.encoding(_BODY_CODE_PAGE)
        self._label = self.encoding(_CODE_PAGE) or label or (of_body if of_body.startswith("windows") else "")

    def binary(self, key: int) -> bytes:
        return self._stream(f"__substg1.0_{key:04X}0102")

    def text(self, *keys: int) -> str:
        """The first of these properties that has a value."""
        for key in keys:
            wide = self._stream(f"__substg1.0_{key:04X}001F").decode("utf-16-le", "replace")
            narrow = self._stream(f"__substg1.0_{key:04X}001E").rstrip(b"\0")
            if text := wide.rstrip("\0") or decode(narrow, self._label):
                return text
        return ""

    def encoding(self, key: int) -> str:
        page = self.numbers.get(key, 0)
        return _CODE_PAGES.get(page, f"windows-{page}") if page else ""

    def children(self, prefix: str, header_size: int = 8) -> list["_Storage"]:
        entries = sorted((kid for kid in self._entry.kids if kid.name.startswith(prefix)), key=lambda kid: kid.name)
        return [_Storage(self._container, kid, f"{self._path}{kid.name}/", header_size, self._label) for kid in entries]

    def _stream(self, name: str) -> bytes:
        path = self._path + name
        return bytes(self._container.openstream(path).read()) if self._container.exists(path) else b""


def read(data: bytes, draft: Draft) -> None:
    with olefile.OleFileIO(io.BytesIO(data)) as container:
        _write_message(_Storage(container, container.root, "", 32), draft)


def _write_message(message: _Storage, draft: Draft) -> None:
    write_headers(_headers(message), draft)
    attachments = message.children("__attach_")
    kind = message.text(_CLASS).upper()
    if kind.startswith("IPM.NOTE.SMIME") and attachments:
        if not kind.endswith("MULTIPARTSIGNED"):
            raise encrypted_mail()
        eml.read(attachments[0].binary(_CONTENT), draft)  # A signed message keeps all its content there.
        return
    _write_body(message, draft)
    for attachment in attachments:
        name = attachment.text(_FILENAME, _SHORT_FILENAME, _NAME) or "unnamed"
        if inner := attachment.children(_ATTACHED_MESSAGE, 24):
            draft.place(f"attachment {name}")
            if not passes_over(f"{name.removesuffix('.msg')}.msg", draft):
                _write_message(inner[0], draft)
        elif attachment.numbers.get(_INLINE, 0) & 1 and claimed_format(name) in ("image", None):
            if not passes_over(name, draft):
                read_picture(attachment.binary(_CONTENT), draft)
        else:
            read_attachment(attachment.binary(_CONTENT), name, draft)


def _write_body(message: _Storage, draft: Draft) -> None:
    """Plain text last, since it has neither a table's rows nor strike-through."""
    if markup := message.text(_HTML) or decode(message.binary(_HTML), message.encoding(_BODY_CODE_PAGE)):
        write_html(markup, draft)
        return
    rich = decompress(packed) if (packed := message.binary(_RTF)) else b""
    text = message.text(_BODY)
    if b"\\fromhtml" in rich[:200]:
        write_html(wrapped_html(rich), draft)
    elif rich and not (text.strip() and b"\\fromtext" in rich[:200]):
        read_enclosed(rich, "body.rtf", draft)
    else:
        draft.add(text)


def _headers(message: _Storage) -> dict[str, str]:
    headers = {
        "Subject": message.text(_SUBJECT),
        "From": _person(message.text(_SENDER), message.text(_SENDER_SMTP, _SENDER_ADDRESS)),
    }
    recipients = message.children("__recip_")
    for kind, name in enumerate(("To", "Cc", "Bcc"), 1):
        people = (each for each in recipients if each.numbers.get(_RECIPIENT_KIND, 1) & 3 == kind)
        headers[name] = ", ".join(_person(each.text(_NAME), each.text(_SMTP, _ADDRESS)) for each in people)
    if sent := message.numbers.get(_SENT):
        headers["Date"] = format_datetime(datetime(1601, 1, 1, tzinfo=UTC) + timedelta(microseconds=sent // 10))
    return headers


def _person(name: str, address: str) -> str:
    return f"{name} <{address}>".lstrip() if "@" in address and address != name else name or address
