"""The owner's library."""

from collections.abc import Iterator
from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, Depends
from fastapi.responses import StreamingResponse

from ai_workspace.api import library
from ai_workspace.api.folders import Browse
from ai_workspace.api.memory import Acting
from ai_workspace.common.server.operations import serve
from workspace_search.context import Context
from workspace_search.library import comparing, opening, shelves
from workspace_search.library.pictures import Pictures
from workspace_search.pages.service import Pages
from workspace_search.reading.original import Original, open_original
from workspace_search.reading.service import Reader


def library_routes(context: Context, reader: Reader, pages: Pages) -> APIRouter:
    router, pictures = APIRouter(), Pictures(context, pages)

    @serve(router, library.LIBRARY_FOLDER)
    def folder(call: Acting[Browse]) -> library.Shelf:
        return shelves.of_folder(context, call.request)

    @serve(router, library.LIBRARY_RECENT)
    def recent(call: Acting[library.ListRecent]) -> library.Shelf:
        return shelves.of_recent_files(context, call.request)

    @serve(router, library.OPEN_DOCUMENT)
    def open_document(call: Acting[library.OpenDocument]) -> library.OpenedDocument:
        return opening.open_document(context, reader, call.request)

    @serve(router, library.COMPARE_VERSIONS)
    def compare(call: Acting[library.CompareVersions]) -> library.Comparison:
        return comparing.compare(context, reader, call.request)

    @serve(router, library.DRAW_PAGE)
    def draw(call: Acting[library.DrawPage]) -> library.Picture:
        return pictures.draw(call.request)

    def until_answered(request: library.NamedFile) -> Iterator[Original]:
        with open_original(context, request.artifact_id) as file:
            yield file

    @router.post(library.ORIGINAL_PATH)
    def original(file: Annotated[Original, Depends(until_answered)]) -> StreamingResponse:
        headers = {library.FILENAME_HEADER: quote(file.filename), "Content-Length": str(file.size)}
        return StreamingResponse(file.chunks, headers=headers, media_type="application/octet-stream")

    return router
