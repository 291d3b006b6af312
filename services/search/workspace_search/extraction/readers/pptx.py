"""PowerPoint decks: each slide's shapes from the top down, then its charts, notes and comments."""

import functools
import math
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby, pairwise

from unstructured.documents.elements import Element, NarrativeText

from ..draft import Draft
from ..elements import prose
from .drawing import Shapes, graphics
from .embedded import Enclosures
from .flow import labelled
from .package import Node, Package, child, link_id
from .pptx_looks import SlideLooks

_AUTOMATIC = {"sldNum", "sldImg", "hdr", "ftr", "dt"}  # What a notes page repeats from its master.


def read(data: bytes, draft: Draft) -> None:
    package = Package(data, draft)
    main = package.main_part("ppt/presentation.xml")
    links, title = package.links(main), package.title()
    repeated: set[str] = set()
    seen: set[Node] = set()
    templates = functools.cache(functools.partial(_templates, package, functools.cache(package.xml)))
    for number, entry in enumerate(package.xml(main).iterfind("{*}sldIdLst/{*}sldId"), 1):
        part = links[link_id(entry)].part
        slide, slide_links = package.xml(part), package.links(part)
        draft.place(f"slide {number}", hidden=slide.get("show") in ("0", "false"))
        shapes = sorted(_shapes(slide), key=_reading_order)
        layout, master, theme = templates(next(iter(package.linked(slide_links, "slideLayout")), ""))
        blocks = list(Shapes(Enclosures(package, part), SlideLooks(slide, layout, master, theme)).blocks(shapes))
        if number == 1 and blocks and _role(shapes[0]) in ("title", "ctrTitle"):
            title = blocks[0].text  # The stored title is usually the template's.
        draft.extend([*_as_lines(blocks), *graphics(package, slide_links)])
        for fixed in _fixed_text(slide, [layout, master], seen):
            if fixed.text not in repeated:
                repeated.add(fixed.text)
                draft.add(fixed.text)
        for notes in map(package.xml, package.linked(slide_links, "notesSlide")):
            spoken = [shape for shape in _shapes(notes) if _role(shape) not in _AUTOMATIC]
            draft.extend(labelled("notes", Shapes().blocks(spoken)))
        for comments in map(package.xml, package.linked(slide_links, "comments")):
            for comment in comments:
                draft.extend(labelled("comment", [prose(comment.findtext("{*}text") or ""), *Shapes().blocks(comment)]))
    draft.title = title
    package.read_pasted_scans()


def _shapes(slide: Node) -> list[Node]:
    return list(slide.iterfind("{*}cSld/{*}spTree/*"))


def _role(shape: Node) -> str:
    placeholder = child(shape, "nvSpPr", "nvPr", "ph")
    return "" if placeholder is None else str(placeholder.get("type", "body"))


def _reading_order(shape: Node) -> tuple[float, float]:
    """The title, then the layout's other boxes, then the rest by position."""
    role, corner = _role(shape), next(shape.iter("{*}off"), None)
    if role in ("title", "ctrTitle"):
        return -math.inf, 0
    if corner is None:
        return (0 if role and role not in _AUTOMATIC else math.inf), 0
    return float(corner.get("y", 0)), float(corner.get("x", 0))


def _as_lines(blocks: Iterable[Element]) -> Iterator[Element]:
    for is_text, run in groupby(blocks, lambda block: isinstance(block, NarrativeText)):
        group = list(run)
        yield from [prose("\n".join(block.text for block in group))] if is_text else group


def _templates(package: Package, opened: Callable[[str], Node], layout: str) -> list[Node | None]:
    """A layout, its master and its theme."""
    parts = [layout]
    for kind in ("slideMaster", "theme"):
        parts.append(parts[-1] and next(iter(package.linked(package.links(parts[-1]), kind)), ""))
    return [opened(part) if part else None for part in parts]


def _fixed_text(slide: Node, templates: list[Node | None], seen: set[Node]) -> Iterator[Element]:
    """Text that a slide shows from its layout and master, such as "Confidential", but not their prompts."""
    for above, template in pairwise([slide, *templates]):
        if above is None or template is None or above.get("showMasterSp") in ("0", "false"):
            return
        if template not in seen:
            seen.add(template)
            yield from Shapes().blocks(shape for shape in _shapes(template) if not _role(shape))
