"""A document's text beside its pages, and what changed between two versions."""

from functools import partial
from itertools import zip_longest
from typing import Annotated, Literal, NamedTuple

from fastapi import Query, Request, Response

from ai_workspace.api.library import COMPARE_VERSIONS, OPEN_DOCUMENT, Change, OpenedDocument
from workspace_gateway.api.calls import ask
from workspace_gateway.dashboard.highlight import Piece, changed_words, highlight
from workspace_gateway.dashboard.paging import PageNumber, Paging
from workspace_gateway.dashboard.showing import helpers
from workspace_gateway.web.browser import Owner
from workspace_gateway.web.page import page_router
from workspace_gateway.web.rendering import render

router = page_router()
Offset = Annotated[int | None, Query(ge=0)]

_FIND_CHARACTERS = 200
# How far after the start of a hit one of the query's words may stand for it: the length of a passage.
_REACH = 2000


class Target(NamedTuple):
    """What the page scrolls to: a line, by its offset, and perhaps a marked piece of one of its cells."""

    line: int
    cell: int = 0
    piece: int | None = None


@router.get("/documents/{artifact_id}")
async def reader(
    request: Request,
    call: Owner,
    artifact_id: str,
    q: str = "",
    at: Offset = None,
    offset: Offset = None,
    page: int | None = None,
    view: Literal["both", "text"] = "both",
) -> Response:
    """`at` is a hit's offset, from which `q` is looked for. `offset` and `page` are places to go to."""
    query = q[:_FIND_CHARACTERS]
    document = await ask(call, OPEN_DOCUMENT, artifact_id=artifact_id, at=at, offset=offset, page=page, find=query)
    return render(
        request,
        "reader.html",
        document=document,
        query=q,
        view=view,
        target=_target(document, query if offset is None and page is None else ""),
        highlight=partial(highlight, query=query),
        **helpers(request),
    )


@router.get("/documents/{artifact_id}/changes")
async def changes(request: Request, call: Owner, artifact_id: str, since: str, page: PageNumber = 1) -> Response:
    paging = Paging(page)
    found = await ask(call, COMPARE_VERSIONS, artifact_id=artifact_id, older_id=since, **paging.window)
    return render(request, "library/changes.html", found=found, paging=paging, sides=_sides, **helpers(request))


def _target(document: OpenedDocument, query: str) -> Target | None:
    hit = document.hit
    if hit is None:
        return None
    blocks = [block for section in document.sections for block in section.blocks]
    lines = [line for block in blocks for line in (*block.head, *block.lines) if line.end > hit]
    for line in (line for line in lines if line.offset < hit + _REACH):
        position = line.offset
        for column, cell in enumerate(line.cells):
            for index, piece in enumerate(highlight(cell, query)):
                position += len(piece.text)
                if piece.is_match and (position > hit or len(line.cells) > 1):
                    return Target(line.offset, column, index)
    is_at_section = any(section.offset == hit for section in document.sections)
    return Target(lines[0].offset) if lines and not is_at_section else None


def _sides(change: Change) -> list[tuple[list[Piece], list[Piece]]]:
    """Each old line beside the new one in its place."""
    return [changed_words(old, new) for old, new in zip_longest(change.removed, change.added, fillvalue="")]
