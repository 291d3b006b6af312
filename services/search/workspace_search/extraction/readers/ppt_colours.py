"""Which text of a PowerPoint 97-2003 file has the colour of what lies behind it."""

import struct
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from dochan.office_binary import ppt_render, ppt_text
from dochan.office_binary.officeart import parse_records
from dochan.office_binary.ppt_shapes import shape_bounds

from .colours import CLEAR, UNTOLD, blends, from_number
from .legacy import UNSEEN_SIZE
from .office_art import IS_BACKGROUND, fill_of

_SCHEME, _OUTLINE_TEXT = 2032, 3998
_FOLLOWS_OBJECTS, _FOLLOWS_SCHEME, _FOLLOWS_BACKGROUND = 1, 2, 4
_HAS_STYLE, _HAS_SIZE, _HAS_COLOUR, _HAS_POSITION = 0xFFFF, 0x20000, 0x40000, 0x80000
_SHADOW_OR_RELIEF = 0x210
_OWN_COLOUR = 0xFE
_MOST_SHAPES = 500

_stored_letters, _stored_render = ppt_text._character_properties, ppt_render.render_text
_stored_resolve = ppt_render.resolve_presentation
# Of the file that is being read: each slide's scheme, and what lies behind each of its texts.
_slides: dict[int, tuple[Sequence[str], dict[tuple[str, bytes], str]]] = {}


def _letters(cursor: Any, mask: int, *more: Any) -> tuple[Any, ...]:
    """With the colour, which dochan skips, as a sixth value."""
    start, known = cursor.pos, _stored_letters(cursor, mask, *more)
    has_effect = mask & _HAS_STYLE and struct.unpack_from("<H", cursor.data, start)[0] & mask & _SHADOW_OR_RELIEF
    end = cursor.pos - (2 if mask & _HAS_POSITION else 0)
    return *known, struct.unpack_from("<I", cursor.data, end - 4)[0] if mask & _HAS_COLOUR and not has_effect else None


def _resolve(*arguments: Any) -> Any:
    _slides.clear()
    if presentation := _stored_resolve(*arguments):
        for number, slide in enumerate(presentation.slides, 1):
            _slides[number] = _looks(slide, presentation.masters)
    return presentation


def _render(block: Any, provenance: Any, *more: Any, **options: Any) -> Any:
    scheme, grounds = _slides.get(provenance.slide, ((), {}))
    ground = grounds.get((block.text, block.style), UNTOLD)
    runs, masks = list(block.character_runs), list(block.character_masks)
    for index, (start, end, letters) in enumerate(runs):
        if blends(_ink(letters[5], scheme), [ground]):
            runs[index] = start, end, (*letters[:3], UNSEEN_SIZE, *letters[4:])
            masks[index] |= _HAS_SIZE
    return _stored_render(replace(block, character_runs=runs, character_masks=masks), provenance, *more, **options)


def install() -> None:
    """dochan's version is pinned for this."""
    ppt_text._character_properties = _letters
    ppt_render.resolve_presentation, ppt_render.render_text = _resolve, _render


def _ink(stored: int | None, scheme: Sequence[str]) -> str:
    if stored is None:
        return UNTOLD
    if (index := stored >> 24) == _OWN_COLOUR:
        return from_number(stored & 0xFFFFFF)
    return scheme[index] if index < len(scheme) else UNTOLD


def _looks(slide: Any, masters: dict[int, Any]) -> tuple[Sequence[str], dict[tuple[str, bytes], str]]:
    scheme = _scheme(_followed(slide, masters, _FOLLOWS_SCHEME)[-1])
    backgrounds = ppt_render.sheet_shapes(_followed(slide, masters, _FOLLOWS_BACKGROUND)[-1], [])
    background = next((fill_of(each, scheme) for each in _flat(backgrounds) if each.flags & IS_BACKGROUND), UNTOLD)
    own, *inherited = (_flat(ppt_render.sheet_shapes(each, [])) for each in _followed(slide, masters, _FOLLOWS_OBJECTS))
    shapes = list(own)
    everything = [*shapes, *(shape for sheet in inherited for shape in sheet)]
    drawn = [each for each in everything if not each.flags & IS_BACKGROUND and fill_of(each, scheme)]
    outlines, grounds = ppt_text.text_blocks(slide.text_records), dict[tuple[str, bytes], str]()
    for shape in shapes[:_MOST_SHAPES]:
        ground = fill_of(shape, scheme) or (UNTOLD if any(_may_meet(shape, each) for each in drawn) else background)
        for block in _texts(shape, outlines):
            key = block.text, block.style
            grounds[key] = ground if grounds.get(key, ground) == ground else UNTOLD
    return scheme, grounds


def _followed(slide: Any, masters: dict[int, Any], flag: int) -> list[Any]:
    """The slide, and the masters from which it takes this."""
    sheets = [slide]
    while sheets[-1].flags & flag and (master := masters.get(sheets[-1].master_id)) and len(sheets) <= len(masters):
        sheets.append(master)
    return sheets


def _scheme(sheet: Any) -> list[str]:
    atoms = (each for each in sheet.record.children if (each.header.rec_type, each.header.rec_instance) == (_SCHEME, 1))
    stored = next((bytes(atom.data) for atom in atoms), b"")
    return [stored[at : at + 3].hex().upper() or CLEAR for at in range(0, len(stored), 4)]


def _flat(shapes: Iterable[Any]) -> Iterator[Any]:
    for shape in shapes:
        yield from _flat(shape.children) if shape.is_group else [shape]


def _texts(shape: Any, outlines: list[Any]) -> Iterator[Any]:
    records = parse_records(shape.client_textbox)
    yield from ppt_text.text_blocks(records)
    for atom in records:
        if atom.header.rec_type == _OUTLINE_TEXT:
            yield from outlines[int.from_bytes(atom.data[:4], "little") :][:1]


def _may_meet(one: Any, other: Any) -> bool:
    """A group's shapes are measured in its own units."""
    (left, top, right, bottom), bounds = shape_bounds(one), shape_bounds(other)
    overlaps = left <= bounds[2] and bounds[0] <= right and top <= bounds[3] and bounds[1] <= bottom
    return bool(overlaps or one.is_child or other.is_child)
