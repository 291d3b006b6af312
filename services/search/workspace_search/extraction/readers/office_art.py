"""The fills of the shapes in Word and PowerPoint 97-2003 files, as dochan parses them."""

from collections.abc import Sequence
from typing import Any

from .colours import CLEAR, UNTOLD, from_number

IS_BACKGROUND = 0x400
_KIND, _COLOUR, _OPACITY, _FLAGS, _MASTER = 0x180, 0x181, 0x182, 0x1BF, 0x301
_FILLED, _SAYS_IF_FILLED, _OPAQUE = 0x10, 0x100000, 0x10000
_FROM_SCHEME = 8


def fill_of(shape: Any, scheme: Sequence[str] = ()) -> str:
    values = {number: each.value for number, each in shape.properties.items()}
    flags = values.get(_FLAGS, 0)
    if shape.pib or values.get(_KIND) or values.get(_OPACITY, _OPAQUE) != _OPAQUE:
        return UNTOLD
    # A placeholder takes its fill from the master's, which is a shape of its own.
    if not flags & _FILLED if flags & _SAYS_IF_FILLED else _MASTER in values:
        return CLEAR
    colour = values.get(_COLOUR, 0xFFFFFF)
    if colour >> 24 == _FROM_SCHEME:
        return scheme[colour & 255] if colour & 255 < len(scheme) else UNTOLD
    return from_number(colour) or UNTOLD
