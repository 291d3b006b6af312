"""The values of an XFA form, whose pages often say only that the viewer cannot show it."""

import ctypes
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

import pypdfium2.raw as raw
from lxml import etree

from ...draft import Draft, one_line
from ...elements import table


class _Field(NamedTuple):
    caption: str
    shown: dict[str, str]  # What a list shows for each stored value.


def write_form(document: Any, on_pages: set[str], draft: Draft) -> None:
    """`on_pages` are the values that the pages' own fields have given already."""
    packets = [_packet(document, index, draft) for index in range(raw.FPDF_GetXFAPacketCount(document))]
    if not packets:
        return
    # The packets are the parts of one XML document, or each a document of its own.
    parser = etree.XMLParser(
        recover=True, resolve_entities=False, remove_comments=True, remove_pis=True, huge_tree=True
    )
    wanted = [packet for packet in packets if b"datasets" in packet or b"<template" in packet]
    roots = [root for packet in wanted if (root := etree.fromstring(packet.strip(), parser)) is not None]
    fields = _fields(roots)
    data = [each for root in roots for sets in root.iter("{*}datasets") for each in sets.iterfind("{*}data")]
    rows = [row for each in data for row in _rows(each, fields)]
    if any(value not in on_pages for row in rows for value in row[1::2]):
        draft.place("form data")
        draft.extend([table(rows)])
    if not on_pages:
        draft.unread("the fixed text of this XFA form")


def _packet(document: Any, index: int, draft: Draft) -> bytes:
    size = ctypes.c_ulong()
    raw.FPDF_GetXFAPacketContent(document, index, None, 0, size)
    draft.unpack(size.value)
    buffer = ctypes.create_string_buffer(size.value)
    raw.FPDF_GetXFAPacketContent(document, index, buffer, size.value, size)
    return buffer.raw


def _fields(roots: list[Any]) -> dict[str, _Field]:
    """By name. A name that two different fields share tells nothing."""
    fields: dict[str, _Field] = {}
    for element in (each for root in roots for form in root.iter("{*}template") for each in form.iter("{*}field")):
        caption = " ".join(_text(value) for value in element.iterfind("{*}caption/{*}value"))
        lists = {items.get("save") == "1": [_text(item) for item in items] for items in element.iterfind("{*}items")}
        found = _Field(caption, dict(zip(lists.get(True, ()), lists.get(False, ()), strict=False)))
        name = element.get("name", "")
        fields[name] = found if fields.get(name, found) == found else _Field("", {})
    return fields


def _rows(group: Any, fields: dict[str, _Field]) -> Iterator[list[str]]:
    """A label and its value on each row. A group that repeats, as the lines of an order do, has one row."""
    children = list(group.iterchildren(etree.Element))
    tags = Counter(child.tag for child in children)
    for child in children:
        if len(child) == 0 or child.find("{http://www.w3.org/1999/xhtml}body") is not None:
            name, value = child.tag.rpartition("}")[2], _text(child)
            field = fields.get(name, _Field("", {}))
            if value and not child.get("{http://www.xfa.org/schema/xfa-data/1.0/}contentType", "").startswith("image/"):
                yield [field.caption or name, field.shown.get(value, value)]
        elif tags[child.tag] > 1:
            yield [cell for row in _rows(child, fields) for cell in row]
        else:
            yield from _rows(child, fields)


def _text(element: Any) -> str:
    return one_line(" ".join(element.itertext()))
