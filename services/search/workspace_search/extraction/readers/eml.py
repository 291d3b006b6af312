"""E-mail and saved web archives: headers, body and attachments."""

import email
import mimetypes
import re
from collections.abc import Iterator
from email.errors import HeaderParseError
from email.header import decode_header
from email.message import Message
from email.policy import Compat32

from ai_workspace.common.decoding import decode, decoded
from ai_workspace.common.formats import claimed_format

from ..draft import Draft
from ..model import ExtractionError
from . import read_attachment, read_picture
from .excluded import passes_over
from .mail import encrypted_mail, write_headers, write_html
from .text import text_of

_HEADERS = ("Subject", "From", "To", "Cc", "Bcc", "Date")
_SIGNATURE = re.compile(r"application/(x-)?(pkcs7|pgp)-signature")
_ENCODED_WORDS = re.compile(r"(?:=\?[^?\s]+\?[bBqQ]\?[^?]*\?=(?:\s+(?==\?))?)+")


class _RawHeaders(Compat32):
    """Leaves headers undecoded: Korean mail programs put CP949 in them, labelled EUC-KR or not at all."""

    def header_fetch_parse(self, name: str, value: str) -> str:
        return re.sub(r"\r?\n", "", value)


def read(data: bytes, draft: Draft) -> None:
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        data = decode(data).encode()
    message = email.message_from_bytes(data.removeprefix(b"\xef\xbb\xbf").lstrip(), policy=_RawHeaders())
    write_headers({name: ", ".join(map(_header, message.get_all(name, []))) for name in _HEADERS}, draft)
    parts = list(_parts(message))
    sheets = [decoded(_content(part)).text for part in parts if part.get_content_type() == "text/css"]
    for part in filter(_is_body, parts):
        _write_body(part, draft, sheets)
    has_body = any(map(_has_words, parts))
    for part in parts:
        if not _is_body(part) and not _is_decoration(part, has_body=has_body):
            read_attachment(_content(part), _filename(part), draft)
        elif part.get_content_maintype() == "image" and not (
            part.get_filename() and passes_over(_filename(part), draft)
        ):
            read_picture(_content(part), draft)


def _parts(part: Message) -> Iterator[Message]:
    kind = part.get_content_type()
    if kind == "multipart/encrypted":
        raise encrypted_mail()
    if kind.endswith("pkcs7-mime"):
        if part.get_param("smime-type") == "signed-data":
            raise ExtractionError("unsupported", "The message is wrapped in an S/MIME signature, which is not read.")
        raise encrypted_mail()
    if part.get_content_maintype() != "multipart" or not part.is_multipart():
        yield part
        return
    forms = [list(_parts(inner)) for inner in part.get_payload() if isinstance(inner, Message)]
    if kind != "multipart/alternative":
        yield from (inner for form in forms for inner in form)
        return
    # The last form is the fullest: the first may only say "view this as HTML". Files in any form are kept.
    chosen = next((form for form in reversed(forms) if any(map(_has_words, form))), None)
    yield from (inner for form in forms for inner in form if form is chosen or not _is_body(inner))


def _is_body(part: Message) -> bool:
    # A multipart gets here only when its boundary is missing, and then its text is all there is.
    textual = part.get_content_type() in ("text/plain", "text/html") or part.get_content_maintype() == "multipart"
    return textual and not part.get_filename()


def _has_words(part: Message) -> bool:
    return _is_body(part) and bool(re.sub(rb"<[^<>]*>|&nbsp;|\s", b"", _content(part)))


def _is_decoration(part: Message, *, has_body: bool) -> bool:
    """What is no attachment: pictures in the text, style sheets and signatures."""
    if part.get_content_disposition() != "attachment" and (part["Content-ID"] or part["Content-Location"]):
        if part.get_content_maintype() == "text" and part.get_content_subtype() not in ("css", "javascript"):
            return has_body and not part.get_filename() and claimed_format(_filename(part)) in (None, "code")
        return has_body and part.get_content_maintype() in ("image", "text", "font")
    return bool(_SIGNATURE.fullmatch(part.get_content_type()))


def _write_body(part: Message, draft: Draft, sheets: list[str]) -> None:
    text = text_of(_content(part), draft, (part.get_content_charset() or "").replace("us-ascii", ""))
    if text.lstrip().startswith("-----BEGIN PGP MESSAGE-----"):
        raise encrypted_mail()
    if part.get_content_type() == "text/html":
        write_html(text, draft, sheets)
    elif part.get_param("format") == "flowed":  # A line that ends in a space goes on in the next.
        draft.add(re.sub(r"(?<!--) \r?\n", "" if part.get_param("delsp") == "yes" else " ", text))
    else:
        draft.add(text)


def _content(part: Message) -> bytes:
    content = part.get_payload(decode=True)
    if isinstance(content, bytes):
        return content
    return b"".join(inner.as_bytes() for inner in part.get_payload() if isinstance(inner, Message))


def _filename(part: Message) -> str:
    name = _header(part.get_filename() or "unnamed")
    kind = part.get_content_type()
    if kind == "message/rfc822":
        return name.removesuffix(".eml") + ".eml"
    return name if "." in name else name + (mimetypes.guess_extension(kind) or "")


def _header(raw: str) -> str:
    return _ENCODED_WORDS.sub(_decode_words, decode(raw.encode("utf-8", "surrogateescape")))


def _decode_words(words: re.Match[str]) -> str:
    try:
        pieces = decode_header(words[0])
    except HeaderParseError:
        return words[0]
    return "".join(decode(piece, charset) if isinstance(piece, bytes) else piece for piece, charset in pieces)
