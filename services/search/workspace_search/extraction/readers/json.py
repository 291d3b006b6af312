"""JSON and JSON Lines in one layout, with escapes decoded so that `\\uacac\\uc801` is found as 견적."""

import json
import re
from json.encoder import encode_basestring

from ..draft import Draft, clean
from .text import text_of

_LINE_CHARACTERS = 120
_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|(.))")
_SPACING = {"n": "\n", "r": "\r", "t": "\t"}


class _Number(str):
    """A number as it was written: a float would round it."""


class _Members(list[tuple[str, object]]):
    """An object's members, a repeated key included."""


_DECODER = json.JSONDecoder(
    parse_float=_Number, parse_int=_Number, parse_constant=_Number, object_pairs_hook=_Members, strict=False
)


def read(data: bytes, draft: Draft) -> None:
    source = text_of(data, draft).strip()
    # Parsing takes many times the text's size, so a file that cannot fit is turned away first.
    draft.expect((len(source) - sum(map(source.count, " \t\r\n")) - 5 * source.count("\\")) // 3)
    try:
        text = _render(_DECODER.decode(source), "")
    except (ValueError, RecursionError):
        text = "\n".join(_record(line) for line in re.split(r"\r\n|[\r\n]", source) if line.strip())
    draft.add_verbatim(clean(_ESCAPE.sub(_unescape, text)))


def _record(line: str) -> str:
    """A line that is not JSON, such as a comment or a record cut short, is kept as written."""
    try:
        return _render(_DECODER.decode(line), None) if line.lstrip().startswith(("{", "[")) else line
    except (ValueError, RecursionError):
        return line


def _render(value: object, indent: str | None) -> str:
    """On one line if it is short or if `indent` is None."""
    if isinstance(value, str):
        return value if isinstance(value, _Number) else encode_basestring(value)
    if not isinstance(value, list):
        return json.dumps(value)
    inner = None if indent is None else indent + "  "
    if isinstance(value, _Members):
        brackets, items = "{}", [f"{encode_basestring(key)}: {_render(item, inner)}" for key, item in value]
    else:
        brackets, items = "[]", [_render(item, inner) for item in value]
    if inner is None or sum(map(len, items)) <= _LINE_CHARACTERS or all(type(item) is _Number for item in value):
        return brackets[0] + ", ".join(items) + brackets[1]
    return f"{brackets[0]}\n{inner}" + f",\n{inner}".join(items) + f"\n{indent}{brackets[1]}"


def _unescape(escape: re.Match[str]) -> str:
    # A line break left as `\n` would join the next word: "\nTotal" is not found as "Total".
    return chr(int(escape[1], 16)) if escape[1] else _SPACING.get(escape[2], escape[0])
