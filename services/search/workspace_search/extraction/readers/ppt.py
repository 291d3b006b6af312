"""PowerPoint 97-2003."""

import io
import struct
import zlib
from collections.abc import Iterator

import olefile
from dochan.office_binary.ppt import PPTReader

from ..draft import Draft
from . import ppt_colours
from .embedded import read_object
from .legacy import blocks, parse

_OBJECT = 0x1011
_DOCUMENTS = [f"{name}\0".encode("utf-16-le") for name in ("Workbook", "WordDocument", "PowerPoint Document")]
_NOT_DOCUMENTS = [name.encode("utf-16-le") for name in ("_VBA_PROJECT", "Equation Native")]

ppt_colours.install()


def read(data: bytes, draft: Draft) -> None:
    for number, slide in enumerate(parse(PPTReader(), data, draft).sections, 1):
        draft.place(f"slide {number}")
        draft.extend(blocks(slide.elements, draft))
    with olefile.OleFileIO(io.BytesIO(data)) as container:
        stream = container.openstream("PowerPoint Document").read()
    for content in _objects(stream, draft):
        # A workbook may hold macros, and a document equations.
        if any(name in content for name in _DOCUMENTS) or not any(name in content for name in _NOT_DOCUMENTS):
            read_object(content, "object", draft)


def _objects(stream: bytes, draft: Draft) -> Iterator[bytes]:
    offset = 0
    while offset + 8 <= len(stream):
        flags, kind, size = struct.unpack_from("<HHI", stream, offset)
        offset += 8 + size
        if kind == _OBJECT:
            content = stream[offset - size : offset]
            if flags >> 4:
                content = zlib.decompressobj().decompress(content[4:], draft.limits.unpacked_bytes + 1)
                draft.unpack(len(content))
            yield content
