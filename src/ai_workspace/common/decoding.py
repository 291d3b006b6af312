"""Bytes to text: Firefox's detector names the encoding, unless a byte order mark or a label does."""

import re
from typing import NamedTuple

import webencodings
from chardetng_py import EncodingDetector

# What Korean and English editors save. In a file that should be one of these, any other guess means damage.
USUAL_ENCODINGS = ("utf-8", "utf-16-le", "utf-16-be", "cp949")
_SAMPLE = 64 * 1024
_ASCII = bytes(range(128))
_CONTROL = re.compile(r"[\x00-\x07\x0e-\x19\x1c-\x1f]")


class NotText(ValueError):
    """The bytes are binary data, or UTF-16 without a byte order mark."""


class Decoded(NamedTuple):
    text: str
    encoding: str


def decoded(data: bytes, label: str | None = None) -> Decoded:
    text, encoding = webencodings.decode(data, webencodings.lookup(label or "") or _detected(data))
    return Decoded(text, encoding.codec_info.name)


def decode(data: bytes, label: str | None = None) -> str:
    return text_file(data, label).text


def text_file(data: bytes, label: str | None = None) -> Decoded:
    """For what has to be text."""
    text, encoding = decoded(data, label)
    text = text.lstrip("\ufeff")
    sample = text[:_SAMPLE].rstrip("\0")
    if len(_CONTROL.findall(sample)) > max(4, len(sample) // 20):
        raise NotText
    return Decoded(text, encoding)


def _detected(data: bytes) -> str:
    # The detector is slow, and plain ASCII tells it nothing.
    first = len(data) - len(data.lstrip(_ASCII))
    detector = EncodingDetector()
    detector.feed(data[: first + _SAMPLE], last=False)
    # Without a Western domain, it takes £ for Ł. It names Thai as only Python does.
    return str(detector.guess(tld=b"uk", allow_utf8=True)).replace("cp874", "windows-874")
