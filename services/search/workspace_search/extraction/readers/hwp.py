"""HWP 5, distribution copies included, through syhwp."""

import contextlib
import io
import re
import zlib
from collections.abc import Iterator
from functools import partial

import olefile
import syhwp
from syhwp import _hwp5

from ..draft import Draft, one_line
from ..elements import table
from ..model import ExtractionError, password_protected
from . import read_pasted_scans

_LOCKED = 0x10 | 0x100 | 0x400  # The header's flags for DRM, certificate encryption and certificate DRM.
# These controls take eight code units, whose middle six are binary data; the rest take one.
_CONTROL = re.compile(r"[\x01-\x09\x0b\x0c\x0e-\x17].{0,7}|[\x00-\x1f]", re.DOTALL)
_SHOWN = {"\t": "\t", "\n": "\n", "\r": "\n", "\x18": "-", "\x1e": " ", "\x1f": " "}
_PICTURE = re.compile(r"BinData/.*\.(png|jpe?g|bmp)", re.IGNORECASE | re.ASCII)
_PICTURE_MARK = "[그림]"


def _paragraph_text(payload: bytes) -> str:
    units = "".join(map(chr, memoryview(payload[: len(payload) // 2 * 2]).cast("H")))
    return _CONTROL.sub(lambda control: _SHOWN.get(control[0][0], ""), units)


# syhwp drops tabs and fixed-width spaces, which turns "2<tab>500,000" into 2500,000. Its version is pinned for this.
_hwp5.decode_para_text = _paragraph_text


def read(data: bytes, draft: Draft) -> None:
    with olefile.OleFileIO(io.BytesIO(data)) as container:
        flags = int.from_bytes(container.openstream("FileHeader").read()[36:40], "little")
    if flags & _LOCKED:
        raise ExtractionError("encrypted", "The file is locked by a certificate or document security software (DRM).")
    _hwp5._inflate = partial(_inflate, draft=draft)  # Its own takes half a section for the whole.
    try:
        document = _hwp5.read_document_hwp5(io.BytesIO(data))
    except syhwp.EncryptedDocumentError:
        raise password_protected() from None
    for block in document.blocks:
        if isinstance(block, syhwp.Table):
            draft.extend([table([one_line(cell.replace(_PICTURE_MARK, "")) for cell in row] for row in block.grid())])
        elif not isinstance(block, syhwp.Image):
            draft.add(block.text)
    read_pasted_scans(_pictures(data, draft), draft)


def _inflate(packed: bytes, draft: Draft) -> bytes:
    stream = zlib.decompressobj(-zlib.MAX_WBITS)
    content = stream.decompress(packed, draft.limits.unpacked_bytes + 1)
    draft.unpack(len(content))
    if not stream.eof:
        raise zlib.error("the stream is cut short")
    return content


def _pictures(data: bytes, draft: Draft) -> Iterator[tuple[str, bytes]]:
    with olefile.OleFileIO(io.BytesIO(data)) as container:
        for name in filter(_PICTURE.fullmatch, map("/".join, container.listdir())):
            picture = container.openstream(name).read()
            with contextlib.suppress(zlib.error):  # Each picture is compressed or not by its own setting.
                picture = _inflate(picture, draft)
            yield name, picture
