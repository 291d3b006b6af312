"""Word 97-2003."""

from dochan.office_binary.doc import DOCReader

from ..draft import Draft
from .legacy import blocks, parse


def read(data: bytes, draft: Draft) -> None:
    for section in parse(DOCReader(), data, draft).sections:
        draft.extend(blocks(section.elements))
