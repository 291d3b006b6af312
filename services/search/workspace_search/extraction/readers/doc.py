"""Word 97-2003."""

from dochan.office_binary.doc import DOCReader

from ..draft import Draft
from .legacy import blocks, parse


def read(data: bytes, draft: Draft) -> None:
    margins = set()  # Each section repeats its header and footer.
    for section in parse(DOCReader(), data, draft).sections:
        for block in blocks(section.elements):
            if block.text not in margins:
                draft.extend([block])
            if block.text.startswith(("[header] ", "[footer] ")):
                margins.add(block.text)
