"""What lies on top of a sheet's cells: comments, shapes, pictures, objects and form controls."""

import re
from collections.abc import Iterator

from lxml import etree
from unstructured.documents.elements import Element

from ..draft import one_line
from ..elements import prose
from ..marks import unread
from .drawing import Shapes, graphics
from .embedded import Enclosures
from .flow import labelled
from .package import Link, Node, Package
from .xlsx_cells import rich_text


def overlays(package: Package, sheet: str) -> Iterator[Element]:
    links = package.links(sheet)
    yield from _comments(package, links)
    for part in package.linked(links, "drawing"):
        yield from Shapes(Enclosures(package, part)).blocks(package.xml(part))
        yield from graphics(package, package.links(part))
    for part in package.linked(links, "vmlDrawing"):
        yield from _controls(package.read(part))
    for part in package.linked(links, "oleObject", "package"):
        yield Enclosures(package).at(part, is_picture=False)
    if package.linked(links, "control"):
        yield prose(unread("ActiveX controls"))


def _comments(package: Package, links: dict[str, Link]) -> Iterator[Element]:
    threaded = set()
    for part in package.linked(links, "threadedComment"):
        for comment in package.xml(part).iterfind("{*}threadedComment"):
            threaded.add(comment.get("ref"))
            yield from labelled(f"comment {comment.get('ref')}", [prose(comment.findtext("{*}text") or "")])
    for part in package.linked(links, "comments"):
        if part.endswith(".bin"):
            yield prose(unread("comments"))
            continue
        for comment in package.xml(part).iter("{*}comment"):
            if comment.get("ref") not in threaded:  # A thread has a copy here, for old programs.
                yield from labelled(f"comment {comment.get('ref')}", [prose(rich_text(comment))])


def _controls(markup: bytes) -> Iterator[Element]:
    # Excel leaves <br> unclosed here.
    root = etree.fromstring(markup, etree.XMLParser(recover=True, resolve_entities=False)) if markup else None
    for settings in () if root is None else root.iter("{*}ClientData"):
        if text := _control_text(settings):
            corner = re.findall(r"\d+", settings.findtext("{*}Anchor") or "")
            yield prose(f"[control in row {int(corner[2]) + 1}] {text}" if len(corner) > 2 else f"[control] {text}")


def _control_text(settings: Node) -> str:
    kind = settings.get("ObjectType")
    if kind in ("Checkbox", "Radio"):
        label = " ".join(text for box in settings.getparent().iter("{*}textbox") for text in box.itertext())
        return f"{'☑' if settings.findtext('{*}Checked') == '1' else '☐'} {one_line(label)}"
    if kind in ("Drop", "List") and (chosen := settings.findtext("{*}Sel") or "0") != "0":
        return f"item {chosen} of {settings.findtext('{*}FmlaRange') or 'a list'}"
    return ""
