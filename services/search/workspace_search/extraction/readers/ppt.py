"""PowerPoint 97-2003."""

from dochan.office_binary.ppt import PPTReader

from ..draft import Draft
from .legacy import blocks, parse


def read(data: bytes, draft: Draft) -> None:
    for number, slide in enumerate(parse(PPTReader(), data, draft).sections, 1):
        draft.place(f"slide {number}")
        draft.extend(blocks(slide.elements))
