"""Reads and fingerprints."""

from typing import Annotated

from fastapi import APIRouter, Body

from ai_workspace.api.documents import READ_DOCUMENT, DocumentText, ExtractedText, ReadDocument
from ai_workspace.api.memory import Acting
from ai_workspace.api.scans import FingerprintRequest, Fingerprints
from ai_workspace.common.server.operations import serve
from workspace_search.context import Context
from workspace_search.reading.failures import with_status
from workspace_search.reading.fingerprints import fingerprints
from workspace_search.reading.service import Reader


def reading_routes(context: Context, reader: Reader) -> APIRouter:
    router = APIRouter()

    @serve(router, READ_DOCUMENT)
    def read(call: Acting[ReadDocument]) -> DocumentText:
        with with_status():
            return reader.read(call.request)

    @router.post("/extract", max_body_size=context.settings.max_file_bytes)
    def extract(extension: str, data: Annotated[bytes, Body()] = b"") -> ExtractedText:
        return reader.extract(data, extension)

    @router.post("/fingerprints")
    def fingerprint(request: FingerprintRequest) -> Fingerprints:
        return fingerprints(context, request.ids)

    return router
