"""The second half of a sync: a commit of what memory renders, on top of the remote's newest."""

import json
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cache

from ai_workspace.api.errors import NotAllowed, Unavailable
from ai_workspace.api.publication import EVENTS, OutgoingFile, Render, Rendered, may_write, role_of, stem_of
from ai_workspace.api.sync import SyncConflict
from ai_workspace.common.client import Client
from workspace_worker.sync.repository import File, Repository


@dataclass(frozen=True)
class Draft:
    """`commit` is None when the remote is as it should be."""

    commit: str | None
    changes: list[File]
    cursor: str
    objections: list[SyncConflict]


def draft(repository: Repository, memory: Client, tip: str | None, request: Render, taken: Collection[File]) -> Draft:
    """`taken` are the inbox entries to remove."""
    pages, objections, ends = set[str](), dict[str, SyncConflict](), list[Rendered]()

    @cache
    def held_events() -> set[str]:
        return {file.path for file in repository.files(tip, [EVENTS])} if tip else set()

    def edits() -> Iterator[tuple[bytes, bytes | None]]:
        for line in map(json.loads, memory.lines("/publication/render", request.model_dump())):
            if "cursor" in line:
                ends.append(Rendered(**line))
                continue
            file = OutgoingFile(**line)
            if file.only_beside is not None and held_events().isdisjoint(file.only_beside):
                continue
            if file.objection:
                objections[file.path] = file.objection
            if not file.path.startswith(EVENTS):
                pages.add(file.path)
            yield file.path.encode(), file.content.encode()
        if not ends:
            raise Unavailable.service("memory")
        stale = _stale_pages(repository, tip, ends[0], pages) if tip else ()
        yield from ((file.raw_path, None) for file in (*stale, *taken))

    commit = repository.commit(tip, edits())
    changes = repository.changes(tip, commit) if commit else []
    _check_paths(changes, {file.raw_path for file in taken})
    held_back = [objections[file.path] for file in changes if file.path in objections]
    return Draft(commit if changes else None, changes, ends[0].cursor, held_back)


def _stale_pages(repository: Repository, tip: str, rendered: Rendered, pages: Collection[str]) -> Iterator[File]:
    if not rendered.covers:
        return
    covers = set(rendered.covers)
    for file in repository.files(tip, [each.path for each in repository.top_level(tip) if each.path != EVENTS]):
        path = file.path
        is_covered = rendered.covers_all or stem_of(path) in covers or f"{path.rpartition('/')[0]}/" in covers
        if is_covered and path not in pages and role_of(path) == "page":
            yield file


def _check_paths(changes: Collection[File], taken: Collection[bytes]) -> None:
    """Of the commit itself, and so of exactly what would be pushed."""
    for file in changes:
        if not (may_write(file.path) if file.blob else role_of(file.path) == "page" or file.raw_path in taken):
            raise NotAllowed(f"The commit would change {file.path}, which is not this server's to change. Move it.")
